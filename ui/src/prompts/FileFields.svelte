<!-- Asks whether the prompts are private, and then for their file and how to read it. -->
<script lang="ts">
  import type { Preview } from '../bindings';
  import { Checkbox, ChoiceCards, FileChooser, TextField } from '../components';
  import type { PromptFile } from './file.svelte';
  import PromptPreview from './PromptPreview.svelte';

  let { file = $bindable() }: { file: PromptFile } = $props();
  let preview = $state.raw<Preview | null>(null);
  let answers = $state(0);

  const PRIVACY = [
    {
      value: false,
      label: 'No, they may be shown',
      description: 'Published, or written for testing. You can read examples and ask people to rate them.',
    },
    {
      value: true,
      label: 'Yes, they are private',
      description: 'Real users wrote them. You get figures only: neither they nor the responses are ever shown.',
    },
  ];

  function answer(isPrivate: boolean | undefined) {
    [file.private, preview] = [isPrivate ?? null, null];
    answers += 1;
  }
</script>

<ChoiceCards
  label="Are these prompts private?"
  options={PRIVACY}
  bind:value={() => file.private ?? undefined, answer}
/>
<!-- The file is looked at afresh, so that nothing shown while it was public stays. -->
{#if file.private !== null}
  {#key answers}
    <FileChooser
      what="prompts"
      hint="A table, a list or a chat log: Excel, CSV, JSON, Parquet or plain text."
      look={(source) => file.look(source)}
      hideRows
      bind:preview
      bind:source={() => file.source, (source) => file.use(source)}
    />
  {/key}
{/if}
{#if file.source && preview}
  {#if file.traits.hasLanguages}
    <TextField
      label="Keep only this language"
      hint="As the file’s language column writes it, such as English."
      placeholder="All languages"
      bind:value={file.language}
    />
  {/if}
  {#if file.traits.isLog}
    <div class="stack tight">
      <p class="small muted">
        This is a chat log. Only the user’s opening message is kept from each conversation: no replies, addresses or
        places.
      </p>
      <Checkbox label="Pass over a bare greeting, and take the user’s next message" bind:checked={file.skipGreeting} />
      <Checkbox label="Keep repeated prompts" bind:checked={file.keepDuplicates} />
    </div>
  {/if}
  <PromptPreview source={file.source} {preview} bind:file />
{/if}
