<!-- Chooses whose printed sheet is typed in. -->
<script lang="ts">
  import { Printer } from 'lucide';
  import { call } from '../api';
  import type { MergeOutcome } from '../bindings';
  import { Await, Button, Empty, Page, SelectField } from '../components';
  import { go } from '../navigation.svelte';
  import { unsaved } from '../unsaved.svelte';
  import Merged from './Merged.svelte';
  import SheetForm from './SheetForm.svelte';

  let { study }: { study: number } = $props();

  let code = $state('');
  let outcome = $state.raw<MergeOutcome | null>(null);
</script>

<Page title="Type in a sheet" back={{ label: 'The study', go: () => go('study', { study }) }} narrow>
  <Await load={() => call('study', { study })}>
    {#snippet children({ raters }, reload)}
      {const sheets = $derived(raters.filter(({ channel, status }) => channel === 'sheet' && status !== 'withdrawn'))}
      {#if outcome && !code}<Merged {outcome} />{/if}
      {#if sheets.length === 0}
        <Empty icon={Printer} title="This study has no sheets" text="Go back, and choose “Make sheets” first." />
      {:else}
        <SelectField
          label="Code on the sheet"
          hint={unsaved.what === null
            ? 'A sheet that is typed in opens with its answers, for you to correct.'
            : 'Save this sheet before you choose another.'}
          disabled={unsaved.what !== null}
          options={[
            { value: '', label: 'Choose a code…' },
            ...sheets.map(({ code, status }) => ({
              value: code,
              label: status === 'waiting' ? code : `${code} (typed in)`,
            })),
          ]}
          bind:value={code}
        />
      {/if}
      {#key code}
        {#if code}
          <Await load={() => call('typed_sheet', { study, code })}>
            {#snippet children(sheet)}
              <SheetForm
                {study}
                {sheet}
                onsaved={(saved) => {
                  [outcome, code] = [saved, ''];
                  reload();
                }}
              />
              <Button kind="quiet" onclick={() => unsaved.before(() => (code = ''))}>Put this sheet away</Button>
            {/snippet}
          </Await>
        {/if}
      {/key}
    {/snippet}
  </Await>
</Page>
