<!-- One question with its answer in plain words. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { PlainAnswer } from '../bindings';
  import { Icon } from '../components';
  import { VERDICT_LOOKS } from '../components/verdicts';
  import { VERDICT_LABELS } from '../phrases';

  let { answer, children }: { answer: PlainAnswer; children?: Snippet } = $props();
  const { question, verdict, qualified, headline, details } = $derived(answer);
  const { tone, icon } = $derived(VERDICT_LOOKS[qualified ? 'qualified' : verdict]);
  const colour = $derived(tone === 'info' ? 'accent' : tone);
</script>

<section style:--tone="var(--{colour})" style:--soft="var(--{colour}-soft)">
  <div class="row spread">
    <h2>{question}</h2>
    <strong class="small"><Icon {icon} /> {qualified ?? VERDICT_LABELS[verdict]}</strong>
  </div>
  <p class="headline">{headline}</p>
  {#each details as detail, index (index)}<p class="small">{detail}</p>{/each}
  {@render children?.()}
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    gap: 0.375rem;
    min-width: 0;
    padding: var(--space-3) var(--space-4);
    border-inline-start: 0.25rem solid var(--tone);
    border-radius: var(--radius-s);
    background: var(--soft);
  }
  .row {
    row-gap: 0;
  }
  h2 {
    color: var(--muted);
    font-size: var(--text-s);
    letter-spacing: 0;
  }
  strong {
    color: var(--tone);
  }
  .headline {
    font-size: 1rem;
    font-weight: 600;
    line-height: 1.4;
  }
</style>
