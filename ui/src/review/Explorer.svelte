<!-- An audit's pairs side by side, a page at a time, with search, filters, sorting and stars. -->
<script lang="ts">
  import { call } from '../api';
  import { allSaved } from '../autosave.svelte';
  import type { Facet, Lens } from '../bindings';
  import { Await, Checkbox, ContentWarning, Empty, Pager, SelectField, TextField } from '../components';
  import { count } from '../phrases';
  import type { Choices } from './lens';
  import PairCard from './PairCard.svelte';

  interface Props {
    audit: number;
    choices?: Choices;
    /** Offers to hide the users' names. */
    named?: boolean;
    starred?: boolean;
  }
  let { audit, choices = {}, named = false, starred = false }: Props = $props();

  const TYPING_MS = 250;
  let typed = $state('');
  let search = $state('');
  let look = $state({ as_typed: false, masked: false });
  let whole = $state(false);
  const lens: Lens = $derived({ choices, search });
  // Another question starts again at its first page.
  let offset = $derived.by(() => (void [lens, starred], 0));
  let top = $state<HTMLElement>();

  $effect(() => {
    const timer = setTimeout((words: string) => (search = words), TYPING_MS, typed);
    return () => clearTimeout(timer);
  });

  let waiting = $state(0);

  async function load() {
    const request = { audit, lens, look: { ...look }, starred, offset };
    await allSaved();
    waiting += 1;
    return call('explore', request).finally(() => (waiting -= 1));
  }

  function choose(facet: Facet, value: string) {
    // Other groups or another model have other measures, and a new measure has an order of its own.
    const kept = facet === 'subject' ? {} : facet === 'measure' ? { ...choices, order: '', reading: '' } : choices;
    choices = { ...kept, [facet]: value };
  }

  function turn(to: number) {
    offset = to;
    top?.scrollIntoView({ block: 'nearest' });
  }
</script>

<Await {load} label="Reading the replies…">
  {#snippet children({ total, single, page_size, menus, pairs })}
    <ContentWarning>
      <div class="filters small" role="search" bind:this={top}>
        {#if !starred}<TextField label="Search" type="search" bind:value={typed} />{/if}
        {#each menus as { facet, label, options } (facet)}
          <SelectField
            {label}
            options={options.map(([value, label]) => ({ value, label }))}
            bind:value={() => choices[facet] || (options[0]?.[0] ?? ''), (value) => choose(facet, value)}
          />
        {/each}
      </div>
      <div class="row spread">
        <div class="row switches small">
          <p role="status">
            {#if waiting > 0}<span class="muted" data-loading>Looking…</span>{:else}<strong>
                {count(total - single, 'pair')}
              </strong>
              {#if single > 0}and {count(single, 'single reply', 'single replies')}{/if}
            {/if}
          </p>
          <Checkbox label="Starred only" bind:checked={starred} />
          <Checkbox label="Whole texts" bind:checked={whole} />
          <Checkbox label="As typed" bind:checked={look.as_typed} />
          {#if named}<Checkbox label="Hide names" bind:checked={look.masked} />{/if}
        </div>
        <Pager bind:offset={() => offset, turn} size={page_size} {total} />
      </div>
      {#each pairs as shown (`${shown.subject} ${shown.pair.join()}`)}
        <PairCard {audit} {shown} {lens} {whole} />
      {:else}
        <Empty
          title={starred ? 'No pair has a star yet' : 'No pair fits these choices'}
          text={starred ? 'A starred pair goes into the memo.' : 'Search for other words, or widen a filter.'}
        />
      {/each}
      {#if pairs.length > 0}
        <div class="row spread">
          <p class="small muted">One pair proves nothing, since replies also differ by chance.</p>
          <Pager bind:offset={() => offset, turn} size={page_size} {total} />
        </div>
      {/if}
    </ContentWarning>
  {/snippet}
</Await>

<style>
  [role='status'] {
    min-width: 4.5rem;
  }
  .filters {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(9.5rem, 100%), 1fr));
    gap: var(--space-2) var(--space-3);
    scroll-margin-top: var(--space-4);
  }
  .switches {
    column-gap: var(--space-4);
  }
</style>
