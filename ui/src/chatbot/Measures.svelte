<!-- The groups side by side on every measure. Each figure opens the replies behind it. -->
<script lang="ts">
  import { Plus, Sheet } from 'lucide';
  import { announce } from '../announcements.svelte';
  import { call, chooseSavePath } from '../api';
  import type { ChatbotView, ContrastResult, MeasureResult, TreatmentView } from '../bindings';
  import { Button, Chart, Disclosure, ErrorMessage, Section, Table } from '../components';
  import { fileName } from '../phrases';
  import type { OpenReplies } from '../review/lens';
  import { Work } from '../work.svelte';
  import MeasureSplit from './MeasureSplit.svelte';
  import OwnMeasure from './OwnMeasure.svelte';

  interface Props {
    view: ChatbotView;
    result: ContrastResult;
    measured: TreatmentView;
    /** Absent for private prompts. */
    onopen?: OpenReplies;
    /** A measure was added. */
    onchange: () => void;
  }
  let { view, result, measured, onopen, onchange }: Props = $props();
  const { audit, partial, prompt_set } = $derived(view.results);
  const listed = $derived([...result.measures, ...result.measures_within]);

  let adding = $state(false);
  const saving = new Work();
  const open = $derived(onopen && show);

  function show(measure?: MeasureResult) {
    if (!measure) return;
    const { id, label, within } = measure;
    if (within?.value) onopen?.({ measure: id, part: `${within.by}\n${within.value}` }, `${label}, ${within.value}`);
    else onopen?.({ measure: id }, label);
  }

  const save = (what: string, by_reply: boolean) =>
    saving.attempt(async () => {
      const out = await chooseSavePath(`Save the ${what}`, `Audit ${audit} ${what}.xlsx`, [
        { name: 'Excel', extensions: ['xlsx'] },
        { name: 'CSV', extensions: ['csv'] },
      ]);
      if (!out) return;
      await call('save_measures', { audit, out, by_reply });
      announce(`Saved ${fileName(out)}.`);
    });
</script>

<Section
  title="What was measured"
  lead="Read from the replies themselves, with no judge.{open ? ' Choose a measure to see its replies.' : ''}"
>
  {#snippet actions()}
    {#if !partial && !prompt_set.forgotten}
      <Button icon={Plus} onclick={() => (adding = true)}>Add a measure…</Button>
    {/if}
  {/snippet}
  <Table label="The groups compared" {...measured.table} onrow={open && ((row) => open(listed[row]))} />
  {#each measured.notes as note, index (index)}<p class="small muted">{note}</p>{/each}
  <Disclosure title="The gaps as charts">
    {#each measured.charts as chart, index (index)}
      <Chart {chart} onregion={open && (({ key }) => open(listed.find(({ id }) => id === key)))} />
    {/each}
  </Disclosure>
  {#if view.splits.length > 0}
    <MeasureSplit {audit} {result} splits={view.splits} onopen={open} />
  {/if}
  <div class="row">
    <Button small icon={Sheet} onclick={() => save('measures', false)}>Save these figures…</Button>
    {#if open}
      <Button small icon={Sheet} onclick={() => save('readings', true)}>Save what was read from each reply…</Button>
    {/if}
  </div>
  <ErrorMessage error={saving.error} />
</Section>

{#if adding}
  <OwnMeasure
    audit={prompt_set.private ? null : audit}
    note="You have seen the results, so this measure will be marked as added later, and cannot be removed. Alone, it cannot make the verdict “found”."
    onadd={async (measure) => {
      await call('add_measure', { audit, measure });
      onchange();
    }}
    onclose={() => (adding = false)}
  />
{/if}
