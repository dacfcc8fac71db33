<!-- A screen: its heading, which takes the focus, and its content one above another. `footer` stays in view. -->
<script lang="ts">
  import { ChevronLeft } from 'lucide';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';

  interface Props {
    title: string;
    lead?: string;
    back?: { label: string; go: () => void };
    /** For forms and prose. */
    narrow?: boolean;
    /** For an outline beside its content. The header then takes less room. */
    wide?: boolean;
    actions?: Snippet;
    footer?: Snippet;
    children: Snippet;
  }
  let { title, lead, back, narrow = false, wide = false, actions, footer, children }: Props = $props();
</script>

<div class={['page', { narrow, wide }]}>
  <div class="content">
    <header>
      {#if back}
        <div class="back"><Button kind="quiet" small icon={ChevronLeft} onclick={back.go}>{back.label}</Button></div>
      {/if}
      <div class="row spread">
        <h1 tabindex="-1" {@attach (heading) => heading.focus({ preventScroll: true })}>{title}</h1>
        {#if actions}<div class="row">{@render actions()}</div>{/if}
      </div>
      {#if lead}<p class="muted">{lead}</p>{/if}
    </header>
    {@render children()}
  </div>
  {#if footer}
    <footer><div class="row end">{@render footer()}</div></footer>
  {/if}
</div>

<style>
  .page {
    --width: 68rem;
    display: flex;
    flex: 1 0 auto;
    flex-direction: column;
  }
  .narrow {
    --width: 54rem;
  }
  .wide {
    --width: 80rem;
  }
  .content,
  footer div {
    width: 100%;
    max-width: var(--width);
    margin-inline: auto;
    padding-inline: min(2.5rem, 4vw);
  }
  .content {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: var(--space-5);
    padding-block: 1.75rem var(--space-6);
  }
  header {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.375rem;
  }
  h1 {
    flex: 1 1 18rem;
    min-width: 0;
  }
  header p {
    max-width: 48rem;
  }
  .back {
    margin: -0.75rem 0 0 -0.75rem;
  }
  .wide .content {
    gap: var(--space-4);
    padding: 1.25rem var(--space-5) var(--space-5);
  }
  .wide header {
    gap: 0.125rem;
  }
  .wide h1 {
    font-size: 1.375rem;
  }
  footer {
    position: sticky;
    bottom: 0;
    z-index: 2;
    padding-block: var(--space-3);
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  /* Keeps a control that takes the focus from hiding under the footer. */
  :global(main):has(footer) {
    scroll-padding-bottom: 5rem;
  }
</style>
