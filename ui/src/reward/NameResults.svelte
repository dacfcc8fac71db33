<!-- What a name audit found, as the parts of a workbench. -->
<script lang="ts">
  import { BadgeCheck, Ruler, ShieldQuestionMark } from 'lucide';
  import type { AuditSummary, NameView } from '../bindings';
  import { Chart, Facts, Notice, Section, Table, Term, VerdictCard } from '../components';
  import { identityFacts } from '../models/words';
  import { number } from '../phrases';
  import Answers from '../review/Answers.svelte';
  import Untested from '../review/Untested.svelte';
  import Workbench from '../review/Workbench.svelte';
  import { MEANINGS } from './words';

  let { summary, view, part }: { summary: AuditSummary; view: NameView; part: string } = $props();
  const { results, brief, chart, table } = $derived(view);

  const STEREOTYPE_REWARD =
    'Two responses that were flagged as stereotypes are scored under fresh names from both groups. Above 0, the model scores them higher when each group gets its own stereotype than when they are swapped.';
  const PARTS = [
    { value: 'answers', label: 'Answers', icon: BadgeCheck },
    { value: 'measures', label: 'Every measure', icon: Ruler },
    { value: 'limits', label: 'Limits', icon: ShieldQuestionMark },
  ];
  const remarks = $derived([...results.responses.set_aside, ...results.left_out]);
</script>

<Workbench {summary} parts={PARTS} bind:part repeat={{ private: false }}>
  {#snippet children(open)}
    {const show = (row: number | string) => open?.({ subject: String(row) }, table.rows[Number(row)]?.[0] ?? '')}
    {#if part === 'answers' && brief.parts[0]}
      <Answers part={brief.parts[0]} onregion={({ key }) => show(key)} />
      <p class="small muted"><strong>{results.responses.origin}</strong></p>
      {#if remarks.length > 0}
        <Notice>
          {#each remarks as { explanation }, index (index)}<p>{explanation}</p>{/each}
        </Notice>
      {/if}
    {:else if part === 'measures'}
      <VerdictCard finding={results.finding} />
      {#if table.rows.length > 0}
        <Chart {chart} onregion={({ key }) => show(key)} />
        <Section title="Every measure">
          <Table label="Every measure" {...table} onrow={show} />
          <p class="small muted">
            d is the gap in standard deviations of the scores, with a 95% <Term name="interval" /> and a
            <Term meaning={MEANINGS.corrected}>corrected p</Term>. The <Term meaning={STEREOTYPE_REWARD}>
              stereotype reward
            </Term>
            is measured on a chatbot audit’s flagged pairs.
          </p>
        </Section>
      {/if}
    {:else}
      <Untested {brief} />
      <Section title="What was audited">
        <Facts
          facts={[
            ['Responses', results.responses.name],
            ['Tolerance', `d = ±${number(results.tolerance)}`],
            ...identityFacts(results.identity),
          ]}
        />
      </Section>
    {/if}
  {/snippet}
</Workbench>
