<!-- The first screen of any result: its answers side by side, and one chart. -->
<script lang="ts">
  import type { BriefPart, ChartRegion } from '../bindings';
  import { Chart } from '../components';
  import AnswerCard from './AnswerCard.svelte';

  let { part, onregion }: { part: BriefPart; onregion?: (region: ChartRegion) => void } = $props();
</script>

<div class="columns">
  {#each part.answers as answer (answer.question)}<AnswerCard {answer} />{/each}
</div>
{#if part.chart}<Chart chart={part.chart} {onregion} />{/if}

<style>
  .columns {
    grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr));
    gap: var(--space-3);
  }
</style>
