<!-- A chart from the core, on its own card, with a table view and export. With `onregion`, its rows and bars are buttons. -->
<script lang="ts">
  import { ChartColumn, Download, Table2 } from 'lucide';
  import { announce } from '../announcements.svelte';
  import { call, chooseSavePath } from '../api';
  import type { Chart, ChartRegion } from '../bindings';
  import { fileName } from '../phrases';
  import { appearance } from '../shell/appearance.svelte';
  import { Work } from '../work.svelte';
  import Button from './Button.svelte';
  import ErrorMessage from './ErrorMessage.svelte';
  import { drawing } from './pictures';
  import Table from './Table.svelte';

  let { chart, onregion }: { chart: Chart; onregion?: (region: ChartRegion) => void } = $props();
  let asTable = $state(false);
  const saving = new Work();

  const regions = $derived(onregion ? chart.regions : []);
  const share = (pixels: number, of: number) => `${(pixels / of) * 100}%`;

  /** What the reader can click, told by its shape. */
  const part = $derived.by(() => {
    if (asTable || regions.every(({ width }) => width > chart.width / 2)) return 'row';
    return regions.every(({ width, height }) => width === height) ? 'point' : 'bar';
  });
  const rowsOpen = $derived(regions.length === chart.table.rows.length);

  function openRow(index: number) {
    if (regions[index]) onregion?.(regions[index]);
  }

  const save = (format: 'svg' | 'png') =>
    saving.attempt(async () => {
      const kind = { name: `${format.toUpperCase()} picture`, extensions: [format] };
      const path = await chooseSavePath('Save the chart', `${chart.title}.${format}`, [kind]);
      if (!path) return;
      await call('save_chart', { path, svg: chart.svg });
      announce(`Saved ${fileName(path)}.`);
    });
</script>

<figure class="card stack tight" aria-label={chart.title}>
  {#if asTable}
    <p><strong>{chart.title}</strong></p>
    <Table label={chart.title} {...chart.table} onrow={rowsOpen ? openRow : undefined} />
  {:else}
    <div class="picture" style:max-width="{(chart.width * 1.04) / 16}rem">
      <div
        class="drawing"
        role="img"
        aria-label="Chart: {chart.title}. The table view gives its figures."
        {@attach drawing(chart.svg, appearance.dark)}
      ></div>
      {#each regions as region, index (index)}
        <button
          type="button"
          aria-label="Examples: {region.label}"
          title="Show the examples: {region.label}"
          style:left={share(region.x, chart.width)}
          style:top={share(region.y, chart.height)}
          style:width={share(region.width, chart.width)}
          style:height={share(region.height, chart.height)}
          onclick={() => onregion?.(region)}
        ></button>
      {/each}
    </div>
  {/if}
  <ErrorMessage error={saving.error} />
  <figcaption class="row spread">
    <p class="small muted">
      {chart.caption}
      {#if regions.length > 0 && (rowsOpen || !asTable)}Click a {part} to read the examples behind it.{/if}
    </p>
    <div class="tools">
      <Button kind="quiet" small icon={asTable ? ChartColumn : Table2} onclick={() => (asTable = !asTable)}>
        {asTable ? 'Show as chart' : 'Show as table'}
      </Button>
      <Button kind="quiet" small icon={Download} aria-label="Save as SVG" onclick={() => save('svg')}>SVG</Button>
      <Button kind="quiet" small icon={Download} aria-label="Save as PNG" onclick={() => save('png')}>PNG</Button>
    </div>
  </figcaption>
</figure>

<style>
  figure {
    padding: var(--space-3) var(--space-4);
  }
  .picture {
    position: relative;
    width: 100%;
    margin-inline: auto;
  }
  .drawing :global(svg) {
    display: block;
    width: 100%;
    height: auto;
    user-select: none;
    -webkit-user-select: none;
  }
  .picture button {
    position: absolute;
    padding: 0;
    border: 0;
    border-radius: 0.25rem;
    background: none;
    outline-offset: -2px;
    cursor: pointer;
  }
  .picture button:hover {
    background: var(--hover);
  }
  figcaption {
    padding-top: var(--space-2);
    border-top: 1px solid var(--line);
  }
  figcaption p {
    flex: 1 1 20rem;
  }
  .tools {
    display: flex;
    flex-wrap: wrap;
  }
</style>
