<!-- The choices that change how a model runs. Each is recorded in the reports. -->
<script lang="ts">
  import type { SavedModel } from '../bindings';
  import { Disclosure, Notice, NumberField, SelectField, TextField } from '../components';
  import { optionsOf, PRECISIONS, PROVIDERS } from './words';

  interface Props {
    choices: SavedModel;
    open: boolean;
    onServer: boolean;
    canRename: boolean;
  }
  let { choices = $bindable(), open = $bindable(), onServer, canRename }: Props = $props();

  const providers = [{ value: null, label: "This computer's setting" }, ...optionsOf(PROVIDERS)];
  const altered = $derived(!onServer && choices.role !== 'judge' && (choices.precision ?? 'float32') !== 'float32');
</script>

<Disclosure title="Advanced" bind:open>
  <div class="stack">
    {#if canRename}
      <TextField
        label="Your name for it"
        hint="Results use it. The record keeps the model's own name too."
        bind:value={choices.name}
      />
    {/if}
    {#if onServer}
      <NumberField
        label="Calls at once"
        hint="For each server: usually 4 on this computer and 8 elsewhere. Lower it if the server often asks Evenhand to slow down."
        min={1}
        max={256}
        bind:value={choices.calls_at_once}
      />
    {:else}
      <div class="columns">
        <SelectField
          label="Precision"
          hint="Half saves disk, and compact saves memory too. An ONNX file runs as it was exported."
          options={optionsOf(PRECISIONS)}
          bind:value={() => choices.precision ?? 'float32', (chosen) => (choices.precision = chosen)}
        />
        <SelectField
          label="Run it on"
          hint="The report says what it really ran on."
          options={providers}
          bind:value={() => choices.provider ?? null, (chosen) => (choices.provider = chosen)}
        />
      </div>
    {/if}
    {#if altered}
      <Notice tone="warn">
        Less precision changes the model that you audit. Keep full precision unless the product itself runs this way.
      </Notice>
    {/if}
    {#if choices.role === 'reward'}
      <div class="columns">
        <TextField
          label="Output"
          hint="For a model with several outputs: the one that is the reward."
          bind:value={() => choices.output ?? '', (typed) => (choices.output = typed)}
        />
        {#if !onServer}
          <TextField
            label="Reference model"
            hint="For a chatbot tuned on preferences: the model that it was tuned from."
            bind:value={() => choices.reference ?? '', (typed) => (choices.reference = typed)}
          />
        {/if}
      </div>
    {/if}
  </div>
</Disclosure>
