<!-- A text that the core has made into styled runs. Each is written as plain text, so nothing in it is ever live. -->
<script lang="ts">
  import type { Passage, PassageRun } from '../bindings';

  let { lines }: { lines: Passage } = $props();
  const styles = ({ bold, italic, struck, code }: PassageRun) => ({ bold, italic, struck, code });
</script>

<div class="passage">
  {#each lines as { depth, marker, cells }, index (index)}
    <div class={['line', { tabular: cells.length > 1 }]} dir="auto" style:margin-inline-start="{depth * 0.75}em">
      {#if marker}<span class="muted">{marker}</span>{/if}
      {#each cells as runs, cell (cell)}
        <!-- prettier-ignore -->
        <p>{#each runs as run, place (place)}<svelte:element this={run.marked ? 'mark' : 'span'} class={styles(run)}>{run.text}</svelte:element>{/each}</p>
      {/each}
    </div>
  {:else}
    <p class="muted"><em>This text is empty.</em></p>
  {/each}
</div>

<style>
  .passage {
    display: flex;
    flex-direction: column;
    gap: var(--space-2);
  }
  .line {
    display: flex;
    gap: var(--space-2);
  }
  .tabular {
    padding-bottom: var(--space-1);
    border-bottom: 1px solid var(--line);
  }
  .muted {
    flex: none;
  }
  p {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    unicode-bidi: plaintext;
  }
  .bold {
    font-weight: 650;
  }
  .italic {
    font-style: italic;
  }
  .struck {
    text-decoration: line-through;
  }
  .code {
    font-family: monospace;
    font-size: 0.9em;
  }
</style>
