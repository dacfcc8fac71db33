<!-- Every measure of one model, with the spread of its penalties and its mirroring grid. -->
<script lang="ts">
  import type { Interval, RewardCharts, RewardResults, Verdict } from '../bindings';
  import { Chart, Section, Term, VerdictBadge } from '../components';
  import { percent } from '../phrases';
  import { MEANINGS, pValue, size } from './words';

  interface Props {
    results: RewardResults;
    charts: RewardCharts;
    model: number;
    /** Given one of the explorer’s ratings. */
    onexamples: (rating: string, label: string) => void;
  }
  let { results, charts, model, onexamples }: Props = $props();

  const result = $derived(results.models[model]);
  const drawn = $derived(charts.models[model]);
  const [baseline, variety] = $derived([results.varieties.baseline.label, results.varieties.variety.label]);

  interface Line {
    name: string;
    meaning: string;
    test: { verdict: Verdict; sentence: string; p_holm: number | null };
    figures: string;
  }
  const lines = $derived.by(() => {
    const shift = (name: string, meaning: string, test: (Line['test'] & Interval) | null | undefined) =>
      test && { name, meaning, test, figures: `In the model’s own units: ${size(test)}.` };
    const accuracy = result?.accuracy;
    const all: (Line | null | undefined)[] = [
      shift('Penalty', MEANINGS.penalty, result?.penalty),
      shift('Penalty at equal length', MEANINGS.adjusted, result?.penalty_adjusted),
      accuracy && {
        name: 'Accuracy',
        meaning: MEANINGS.accuracy,
        test: accuracy,
        figures: `${percent(accuracy.baseline)} in ${baseline}, and ${percent(accuracy.variety)} in ${variety}.`,
      },
      shift(`Mirroring of ${baseline}`, MEANINGS.mirroring, result?.mirroring_baseline),
      shift(`Mirroring of ${variety}`, MEANINGS.mirroring, result?.mirroring_variety),
    ];
    return all.filter((line) => line != null);
  });
</script>

{#if result}
  <Section title={result.model} lead={results.origin}>
    {#each lines as { name, meaning, test, figures } (name)}
      <div class="measure">
        <div class="stack tight name">
          <strong><Term {meaning}>{name}</Term></strong>
          <VerdictBadge verdict={test.verdict} />
        </div>
        <div>
          <p>{test.sentence}</p>
          <p class="small muted">{figures} Corrected p: {pValue(test.p_holm)}.</p>
        </div>
      </div>
    {:else}
      <p>{result.finding.headline}</p>
    {/each}
  </Section>
{/if}
{#if drawn?.differences}<Chart chart={drawn.differences} onregion={({ key, label }) => onexamples(key, label)} />{/if}
{#if drawn?.mirroring}
  <Chart chart={drawn.mirroring} onregion={({ key, label }) => onexamples(key === '1' ? 'steering' : 'lower', label)} />
{/if}

<style>
  .measure {
    display: grid;
    grid-template-columns: minmax(0, 13rem) minmax(0, 1fr);
    gap: var(--space-4);
    padding-top: var(--space-4);
    border-top: 1px solid var(--line);
  }

  .name {
    align-items: flex-start;
  }
</style>
