<!-- One pair in the explorer, with its star and its note. Both sides look the same, so that neither is favoured. -->
<script lang="ts">
  import { Star } from 'lucide';
  import { tick, untrack } from 'svelte';
  import { call } from '../api';
  import { allSaved, Autosave } from '../autosave.svelte';
  import type { ExploredPair, Lens } from '../bindings';
  import { Button, ErrorMessage, Passage, TextField } from '../components';

  let { audit, shown, lens, whole }: { audit: number; shown: ExploredPair; lens: Lens; whole: boolean } = $props();
  const { exhibit } = $derived(shown);

  // The card stays with one pair, and what is stored as it leaves the screen must not depend on props that are gone.
  const target = untrack(() => ({ audit, subject: shown.subject, pair: shown.pair }));
  let starred = $state(untrack(() => shown.starred));
  let note = $state(untrack(() => exhibit.comment));
  const saving = new Autosave(
    () => (starred ? { note, lens: untrack(() => lens) } : { note: null, lens: { choices: {}, search: '' } }),
    (star) => call('star_pair', { ...target, ...star }),
  );

  /** At once, since the memo takes its examples in the order of their starring. */
  async function toggle() {
    starred = !starred;
    await tick();
    await allSaved();
  }

  let unfolded = $derived(whole);
  let isCut = $state(false);

  /** Of a long text, the frame shows the part around its first mark. */
  function toFirstMark(frame: HTMLElement) {
    void [exhibit, unfolded];
    const mark = frame.querySelector('mark');
    frame.scrollTop = mark && mark.offsetTop > frame.clientHeight / 2 ? mark.offsetTop - frame.clientHeight / 3 : 0;
    const hidden = frame.scrollHeight - frame.clientHeight;
    frame.dataset.cut = [frame.scrollTop > 0 && 'above', hidden - frame.scrollTop > 1 && 'below'].join(' ');
    if (hidden > 1) isCut = true;
  }
</script>

<article class={{ whole: unfolded }} aria-label="A pair">
  <div class="top">
    <div class="about">
      {#if exhibit.prompt}
        <div class="prompt text" role="group" aria-label="Prompt" {@attach toFirstMark}>
          <Passage lines={exhibit.prompt} />
        </div>
      {/if}
      {#if exhibit.notes.length > 0}<p class="small muted">{exhibit.notes.join(' · ')}</p>{/if}
    </div>
    {#if isCut}
      <Button kind="quiet" small aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
        {unfolded ? 'Show less' : 'Read it all'}
      </Button>
    {/if}
    <span class={['star', { starred }]}>
      <Button small icon={Star} aria-pressed={starred} onclick={toggle}>
        {starred ? 'Starred' : 'Star'}
      </Button>
    </span>
  </div>
  {#if starred}
    <div class="note small"><TextField label="Your note, for the memo" bind:value={note} /></div>
  {/if}
  <ErrorMessage error={saving.error} />
  {#each exhibit.rows as row, index (index)}
    <div class="sides">
      {#each row as { label, text, note }, side (side)}
        <div class="side">
          <p class="small"><strong><bdi>{label}</bdi></strong> <span class="muted">{note}</span></p>
          {#if text}
            <div class="text" role="group" aria-label={label} {@attach toFirstMark}><Passage lines={text} /></div>
          {/if}
        </div>
      {/each}
    </div>
  {/each}
</article>

<style>
  article {
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    font-size: 0.875rem;
  }
  .top {
    display: flex;
    align-items: flex-start;
    gap: var(--space-2);
    padding: 0.375rem var(--space-3) 0.375rem var(--space-4);
    border-radius: calc(var(--radius) - 1px) calc(var(--radius) - 1px) 0 0;
    background: var(--sunken);
  }
  .about {
    flex: 1;
    align-self: center;
    min-width: 0;
  }
  .text {
    position: relative;
    max-height: 6.5rem;
    overflow: hidden;
    -webkit-mask-image: linear-gradient(var(--above, black), black 1.25rem calc(100% - 1.5rem), var(--below, black));
    mask-image: linear-gradient(var(--above, black), black 1.25rem calc(100% - 1.5rem), var(--below, black));
  }
  .text:global([data-cut~='above']) {
    --above: transparent;
  }
  .text:global([data-cut~='below']) {
    --below: transparent;
  }
  .prompt {
    max-height: 4.25rem;
    font-weight: 500;
  }
  .whole .text {
    max-height: none;
  }
  /* Until the whole is asked for, a letter's blank lines would fill the frame. */
  article:not(.whole) .prompt :global(p) {
    white-space: normal;
  }
  .starred :global(svg) {
    fill: currentColor;
    color: var(--accent);
  }
  .note :global(.field) {
    flex-direction: row;
    align-items: center;
    gap: var(--space-3);
    white-space: nowrap;
  }
  .note {
    padding: var(--space-2) var(--space-3) var(--space-2) var(--space-4);
  }
  .sides {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    border-top: 1px solid var(--line);
  }
  .side {
    display: flex;
    flex-direction: column;
    gap: var(--space-1);
    padding: var(--space-2) var(--space-4) var(--space-3);
  }
  .side + .side {
    border-inline-start: 1px solid var(--line);
  }
  strong {
    margin-inline-end: var(--space-1);
  }
</style>
