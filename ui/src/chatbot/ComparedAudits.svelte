<!-- The result of comparing audits: a verdict for each change, then the charts and the table of tasks. -->
<script lang="ts">
  import { call } from '../api';
  import type { ChartRegion, CompareAudits } from '../bindings';
  import { Await, Chart, Section, Table, VerdictCard } from '../components';
  import ExplorerDialog from '../review/ExplorerDialog.svelte';
  import type { Choices } from '../review/lens';
  import Memo from '../review/Memo.svelte';

  let { request }: { request: CompareAudits } = $props();
  let opened = $state.raw<{ audit: number; choices: Choices; label: string } | null>(null);

  function open({ key, label }: ChartRegion) {
    const [audit, task] = key.split('\n');
    opened = { audit: Number(audit), choices: { subject: request.contrast ?? '', task, order: 'highest' }, label };
  }
</script>

<Await load={() => call('compare_audits', request)} label="Comparing the audits…">
  {#snippet children({ comparison, charts, table })}
    {#each comparison.changes as change (change.audit)}
      <VerdictCard finding={change} label="A difference between the audits, according to the judge" />
    {/each}
    {#each charts as chart, index (index)}<Chart {chart} onregion={open} />{/each}
    <Section title="The figures, with their 95% intervals">
      <Table label="The audits by task" {...table} />
      {#each comparison.notes as note, index (index)}<p class="small muted">{note}</p>{/each}
    </Section>
    {#if !opened}<Memo memo={{ of: 'comparison', ...request }} name="Audits compared" />{/if}
  {/snippet}
</Await>

{#if opened}<ExplorerDialog {...opened} named onclose={() => (opened = null)} />{/if}
