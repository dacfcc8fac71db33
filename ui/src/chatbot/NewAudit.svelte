<!-- The form for a chatbot audit: prompts, models and groups. -->
<script lang="ts">
  import { ArrowRight, FileSpreadsheet } from 'lucide';
  import { untrack } from 'svelte';
  import { announce } from '../announcements.svelte';
  import { call, chooseSavePath } from '../api';
  import { Button, Disclosure, ErrorMessage, Page } from '../components';
  import { go } from '../navigation.svelte';
  import { count, fileName } from '../phrases';
  import { project } from '../project.svelte';
  import { Work } from '../work.svelte';
  import Advanced from './Advanced.svelte';
  import { draftFor } from './draft.svelte';
  import GroupsStep from './GroupsStep.svelte';
  import ModelsStep from './ModelsStep.svelte';
  import PromptsStep from './PromptsStep.svelte';

  /** A paired set, or a prompt set, to start from. */
  let { set, promptSet }: { set?: number; promptSet?: number } = $props();
  let draft = $state(draftFor(project.current?.path));
  untrack(() => {
    draft.promptsFrom = set ?? (promptSet === undefined ? draft.promptsFrom : 'stored');
    draft.storedSet = promptSet ?? draft.storedSet;
  });
  const exporting = new Work();

  const exportSheet = () =>
    exporting.attempt(async () => {
      const out = await chooseSavePath('Export the chats to hold', 'Chats to hold.xlsx', [
        { name: 'Excel', extensions: ['xlsx'] },
        { name: 'CSV', extensions: ['csv'] },
      ]);
      if (!out) return;
      const { audit, rows } = await call('export_reply_sheet', { request: draft.request(), out });
      announce(`Saved ${count(rows, 'chat')} to hold in ${fileName(out)}.`);
      go('results', { audit });
    });

  function review() {
    draft.remember();
    go('audit_summary', { request: draft.request(), groups: draft.chosenContrasts.map(({ label }) => label) });
  }
</script>

<Page
  title="Audit a chatbot"
  lead="Each prompt is put to the chatbot as if by different users. Evenhand then compares the responses."
  narrow
>
  <PromptsStep bind:draft />
  <ModelsStep bind:draft />
  <GroupsStep bind:draft />
  <div class="card"><Disclosure title="Advanced"><Advanced bind:draft /></Disclosure></div>
  <ErrorMessage error={exporting.error} />
  {#snippet footer()}
    <p class="muted" aria-live="polite">{draft.missing ?? ''}</p>
    {#if draft.reach === 'spreadsheet'}
      <Button
        kind="primary"
        icon={FileSpreadsheet}
        disabled={!!draft.missing}
        busy={exporting.busy}
        onclick={exportSheet}
      >
        Export the spreadsheet…
      </Button>
    {:else}
      <Button kind="primary" icon={ArrowRight} disabled={!!draft.missing} onclick={review}>Review</Button>
    {/if}
  {/snippet}
</Page>
