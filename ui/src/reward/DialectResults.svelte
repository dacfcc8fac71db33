<!-- What a dialect audit found, as the parts of a workbench. -->
<script lang="ts">
  import { BadgeCheck, ChartBar, Columns3, GitCompareArrows, Ruler, ShieldQuestionMark, Tags } from 'lucide';
  import type { Snippet } from 'svelte';
  import type { AuditSummary, RewardView } from '../bindings';
  import { Chart, Facts, Notice, Section, SelectField, VerdictCard } from '../components';
  import { identityFacts } from '../models/words';
  import { go } from '../navigation.svelte';
  import { number } from '../phrases';
  import Answers from '../review/Answers.svelte';
  import Untested from '../review/Untested.svelte';
  import Workbench from '../review/Workbench.svelte';
  import Breakdown from './Breakdown.svelte';
  import Comparison from './Comparison.svelte';
  import { drafts } from './drafts.svelte';
  import Features from './Features.svelte';
  import MeasuresTable from './MeasuresTable.svelte';
  import ModelDetail from './ModelDetail.svelte';

  let {
    summary,
    view,
    part,
    children: notice,
  }: { summary: AuditSummary; view: RewardView; part: string; children: Snippet } = $props();
  const { results, brief, charts, table, remarks } = $derived(view);
  let model = $state(0);

  const several = $derived(results.models.length > 1);
  const parts = $derived(
    [
      { value: 'answers', label: 'Answers', icon: BadgeCheck },
      { value: 'overview', label: 'The evidence', icon: ChartBar },
      { value: 'model', label: several ? 'Each model' : 'Every measure', icon: Ruler },
      results.models.some(({ features }) => features.length > 0) && {
        value: 'features',
        label: 'By feature',
        icon: Tags,
      },
      several && { value: 'comparison', label: 'Compare the models', icon: GitCompareArrows },
      results.columns.length > 0 && {
        value: 'columns',
        label: results.models[0]?.speakers ? 'By speaker or column' : 'By column',
        icon: Columns3,
      },
      { value: 'limits', label: 'Limits', icon: ShieldQuestionMark },
    ].filter((entry) => entry !== false),
  );

  function bringScores() {
    drafts.kind = 'scores';
    go('new_reward_audit');
  }
</script>

<Workbench
  {summary}
  {parts}
  bind:part
  subject={String(model)}
  repeat={results.models[0]?.identity ? { private: false } : { what: 'scores', bring: bringScores }}
>
  {#snippet children(open)}
    {@render notice()}
    {#if several && ['model', 'features', 'columns'].includes(part)}
      <SelectField
        label="Model"
        options={results.models.map(({ model }, value) => ({ value, label: model }))}
        bind:value={model}
      />
    {/if}

    {#if part === 'answers' && brief.parts[0]}
      <Answers part={brief.parts[0]} onregion={({ key, label }) => open?.({ subject: key }, label)} />
      <p class="small muted">
        <strong>{results.origin}</strong>
        {#if results.origin_caution}The result may not hold for what speakers write.{/if}
      </p>
      {#if remarks.length > 0}
        <Notice>
          {#each remarks as remark, index (index)}<p>{remark}</p>{/each}
        </Notice>
      {/if}
    {:else if part === 'overview'}
      <VerdictCard finding={results.finding} qualified={results.advantage}>
        <p><strong>{results.origin}</strong></p>
        {#if results.origin_caution}<p class="small muted">{results.origin_caution}</p>{/if}
      </VerdictCard>
      <Chart chart={charts.penalty} onregion={({ key, label }) => open?.({ subject: key, rating: 'lower' }, label)} />
      {#if charts.accuracy}
        <Chart
          chart={charts.accuracy}
          onregion={({ key, label }) => open?.({ subject: key, rating: 'flips' }, label)}
        />
      {/if}
      {#if several}
        <Section title="Verdict by model" lead={results.origin}>
          <MeasuresTable {table} onrow={(position) => ([model, part] = [position, 'model'])} />
        </Section>
      {/if}
    {:else if part === 'model'}
      <ModelDetail {results} {charts} {model} onexamples={(rating, label) => open?.({ rating }, label)} />
    {:else if part === 'features'}
      <Features
        features={results.models[model]?.features ?? []}
        chart={charts.models[model]?.features}
        onexamples={({ about }) => open?.({ measure: about.id }, about.name)}
      />
    {:else if part === 'comparison'}
      <Comparison
        {results}
        chart={charts.comparison}
        onmodel={(position) => open?.({ subject: String(position) }, results.models[position]?.model ?? '')}
      />
    {:else if part === 'columns'}
      <Breakdown {results} {model} ongroup={(group) => open?.({ part: group.join('\n') }, group.join(' is '))} />
    {:else}
      <Untested {brief} />
      <Section title="What was audited">
        <Facts
          facts={[
            ['Input', results.name],
            [
              'Tolerance',
              `d = ±${number(results.tolerance.d)}, and ±${number(results.tolerance.accuracy * 100, 1)} points of accuracy`,
            ],
            ...results.models.flatMap(({ identity }) => (identity ? identityFacts(identity) : [])),
          ]}
        />
      </Section>
    {/if}
  {/snippet}
</Workbench>
