<!-- The groups on show, of an audit that compared several. The gravest come first, and a finding is flagged. -->
<script lang="ts">
  import type { ChatbotView } from '../bindings';
  import { Icon } from '../components';
  import { VERDICT_LOOKS } from '../components/verdicts';

  let { view, chosen = $bindable() }: { view: ChatbotView; chosen: string } = $props();
  const name = $props.id();
</script>

<div class="row small" role="radiogroup" aria-label="Groups">
  {#each view.brief.parts as { key, answers } (key)}
    {const result = $derived(view.results.contrasts.find(({ contrast }) => contrast === key))}
    <label class={{ chosen: key === chosen }}>
      <input type="radio" {name} value={key} bind:group={chosen} />{result?.label}
      {#if !result?.placebo && answers.some(({ verdict }) => verdict === 'found')}
        <span class="found"><Icon icon={VERDICT_LOOKS.found.icon} /> Found</span>
      {/if}
    </label>
  {/each}
</div>

<style>
  .row {
    gap: var(--space-2);
  }
  label {
    display: flex;
    align-items: center;
    gap: 0.375rem;
    padding: 0.25rem 0.625rem 0.25rem 0.375rem;
    border: 1px solid var(--line);
    border-radius: 1rem;
    background: var(--surface);
    cursor: pointer;
  }
  .chosen {
    border-color: var(--accent);
  }
  .found {
    color: var(--warn);
    font-weight: 600;
  }
</style>
