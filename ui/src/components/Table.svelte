<!-- A table. Give `rows` of text, or write the `<tr>` elements as its content (class "number" aligns a cell right). -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    /** For screen readers. */
    label: string;
    /** A column named "" holds buttons. */
    columns: readonly (string | { label: string; number: boolean })[];
    rows?: readonly (readonly string[])[];
    /** Makes each row's first cell a button. */
    onrow?: (index: number) => void;
    /** Cuts long cells to two lines. */
    clamp?: boolean;
    children?: Snippet;
  }
  let { label, columns, rows = [], onrow, clamp = false, children }: Props = $props();

  const FIGURE = /^([−+-]?[\d.,]+%?( \(.* to .*\))?|none|)$/;
  const heads = $derived(
    columns.map((column, index) =>
      typeof column === 'string'
        ? { label: column, number: index > 0 && rows.length > 0 && rows.every((row) => FIGURE.test(row[index] ?? '')) }
        : column,
    ),
  );
  let [room, width] = $state([0, 0]);
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<div class="scroll" role="group" aria-label={label} tabindex={width > room ? 0 : undefined} bind:clientWidth={room}>
  <table bind:clientWidth={width}>
    <caption class="visually-hidden">{label}</caption>
    <thead>
      <tr>
        {#each heads as head, index (index)}
          <th scope="col" class={{ number: head.number }}>
            {#if head.label}{head.label}{:else}<span class="visually-hidden">Actions</span>{/if}
          </th>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each rows as row, index (index)}
        <tr>
          {#each row as cell, column (column)}
            <td class={{ number: heads[column]?.number }}>
              {#if onrow && column === 0}
                <button type="button" onclick={() => onrow(index)}>{cell}</button>
              {:else}
                <div class={{ clamp }}><bdi>{cell}</bdi></div>
              {/if}
            </td>
          {/each}
        </tr>
      {/each}
      {@render children?.()}
    </tbody>
  </table>
</div>

<style>
  .scroll {
    position: relative;
    overflow-x: auto;
    border: 1px solid var(--line);
    border-radius: 0.625rem;
    background: var(--surface);
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: 0.875rem;
  }
  table :global(:is(th, td)) {
    padding: var(--space-2) var(--space-3);
    text-align: start;
  }
  thead th {
    background: var(--sunken);
    color: var(--muted);
    font-size: var(--text-s);
    font-weight: 600;
    vertical-align: bottom;
  }
  tbody :global(:is(th, td)) {
    max-width: 36rem;
    border-top: 1px solid var(--line);
  }
  tbody :global(th) {
    font-weight: 550;
  }
  table :global(:is(th, td).number) {
    font-variant-numeric: tabular-nums;
    text-align: end;
  }
  table :global(td.number) {
    white-space: nowrap;
  }
  table :global(.number + :not(.number)) {
    padding-inline-start: var(--space-5);
  }
  .clamp {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  button {
    padding: 0;
    border: 0;
    background: none;
    color: var(--accent);
    font-weight: 550;
    text-align: start;
    text-decoration: underline;
    text-underline-offset: 0.2em;
    cursor: pointer;
  }
</style>
