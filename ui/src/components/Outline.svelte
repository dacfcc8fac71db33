<!-- A list of a screen's parts, beside the one on show. In a narrow window it lies above it. -->
<script module lang="ts">
  import type { IconNode } from 'lucide';

  export interface Entry {
    value: string;
    label: string;
    icon?: IconNode;
    /** Neighbouring entries with the same one stand under it. */
    group: string;
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  interface Props {
    label: string;
    entries: readonly Entry[];
    value: string;
    children: Snippet;
  }
  let { label, entries, value = $bindable(), children }: Props = $props();

  /** A part opens at its top. */
  function toTop(part: HTMLElement) {
    part.closest('main')?.scrollTo(0, 0);
    if (document.activeElement === document.body) part.focus({ preventScroll: true });
  }
</script>

<div class="outline">
  <nav aria-label={label}>
    {#each entries as entry, index (entry.value)}
      {#if entry.group !== entries[index - 1]?.group}<p class="small muted">{entry.group}</p>{/if}
      <button type="button" aria-current={entry.value === value || undefined} onclick={() => (value = entry.value)}>
        {#if entry.icon}<Icon icon={entry.icon} />{/if}{entry.label}
      </button>
    {/each}
  </nav>
  {#key value}<div class="stack" tabindex="-1" {@attach toTop}>{@render children()}</div>{/key}
</div>

<style>
  .outline {
    display: grid;
    grid-template-columns: 10.5rem minmax(0, 1fr);
    align-items: start;
    gap: var(--space-5);
  }
  nav {
    position: sticky;
    top: var(--space-4);
    display: flex;
    flex-direction: column;
    gap: 0.125rem;
    max-height: calc(100vh - 2 * var(--space-4));
    padding: 0.25rem;
    margin: -0.25rem;
    overflow-y: auto;
  }
  p {
    padding: 0 var(--space-2) 0.125rem;
    font-weight: 600;
  }
  button + p {
    margin-top: var(--space-3);
  }
  button {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    padding: 0.375rem var(--space-2);
    border: 0;
    border-radius: var(--radius-s);
    background: none;
    line-height: 1.3;
    text-align: start;
    cursor: pointer;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current] {
    background: var(--accent-soft);
    color: var(--accent);
    font-weight: 600;
  }
  @container window (max-width: 66rem) {
    .outline {
      grid-template-columns: minmax(0, 1fr);
      gap: var(--space-4);
    }
    nav {
      position: static;
      flex-flow: row wrap;
      max-height: none;
    }
    p {
      display: none;
    }
  }
</style>
