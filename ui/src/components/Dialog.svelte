<!-- A modal dialog. Escape closes it, and the focus returns to where it was. Its content exists only while it is open. -->
<script lang="ts">
  import { X } from 'lucide';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';

  interface Props {
    title: string;
    open?: boolean;
    /** For texts side by side. */
    wide?: boolean;
    /** Keeps one height, so that buttons stay in place while the content is paged. */
    tall?: boolean;
    onclose?: () => void;
    actions?: Snippet;
    children: Snippet;
  }
  let { title, open = $bindable(true), wide = false, tall = false, onclose, actions, children }: Props = $props();
  const id = $props.id();

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    dialog.addEventListener('close', close);
    return () => {
      // Being taken off the screen is not being closed: `onclose` may by now belong to the next dialog.
      dialog.removeEventListener('close', close);
      dialog.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }

  function close() {
    if (!open) return;
    open = false;
    onclose?.();
  }
</script>

{#if open}
  <dialog class={{ wide, tall }} aria-labelledby={id} {@attach show}>
    <div class="top">
      <h2 {id}>{title}</h2>
      <Button kind="quiet" icon={X} aria-label="Close" onclick={close} />
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="body" tabindex={wide ? 0 : undefined}><div class="stack">{@render children()}</div></div>
    {#if actions}<div class="actions row end">{@render actions()}</div>{/if}
  </dialog>
{/if}

<style>
  dialog {
    flex-direction: column;
    width: 34rem;
    max-width: calc(100vw - 32px);
    max-height: calc(100vh - 32px);
    padding: 0;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    box-shadow: var(--shadow-high);
    color: var(--text);
  }
  dialog[open] {
    display: flex;
  }
  .wide {
    width: 68rem;
  }
  .tall {
    width: 78rem;
    height: 100vh;
  }
  dialog::backdrop {
    background: var(--backdrop, #0008);
  }
  .top {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-3);
    padding: var(--space-3) var(--space-3) var(--space-1) var(--space-5);
  }
  h2 {
    min-width: 0;
  }
  .body {
    position: relative;
    padding: var(--space-2) var(--space-5) var(--space-5);
    overflow-y: auto;
    outline-offset: -2px;
  }
  .actions {
    padding: var(--space-3) var(--space-5);
    border-top: 1px solid var(--line);
  }
</style>
