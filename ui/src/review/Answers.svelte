<!-- The first screen of any result: its answers side by side, and one chart. -->
<script lang="ts">
  import type { BriefPart, ChartRegion } from '../bindings';
  import { Button, Chart } from '../components';
  import AnswerCard from './AnswerCard.svelte';

  interface Props {
    part: BriefPart;
    onregion?: (region: ChartRegion) => void;
    /** Leads to what stands behind the answer at this place. */
    onmore?: (place: number) => void;
  }
  let { part, onregion, onmore }: Props = $props();
</script>

<div class="columns">
  {#each part.answers as answer, place (answer.question)}
    {const more = $derived(answer.verdict === 'cannot_tell' ? 'What would settle it' : 'See why')}
    <AnswerCard {answer}>
      {#if onmore}
        <div class="more small">
          <Button kind="quiet" small aria-label="{more}: {answer.question}" onclick={() => onmore(place)}>
            {more}
          </Button>
        </div>
      {/if}
    </AnswerCard>
  {/each}
</div>
{#if part.chart}<Chart chart={part.chart} {onregion} />{/if}

<style>
  .more {
    margin: auto -0.625rem -0.375rem;
  }
  .columns {
    grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr));
    gap: var(--space-3);
  }
</style>
