// Typed text that stores itself: soon after the last key, and at once when it leaves the screen.
import { onDestroy, untrack } from 'svelte';
import { SvelteSet } from 'svelte/reactivity';
import { announce } from './announcements.svelte';
import { asError, onCloseRequested } from './api';
import type { AppError } from './bindings';

const PAUSE_MS = 400;

const active = new SvelteSet<{ flush: () => Promise<void> }>();

/** For a screen that reads what another may have been about to store. */
export async function allSaved(): Promise<void> {
  await Promise.allSettled(untrack(() => [...active]).map((saving) => saving.flush()));
}

export class Autosave<Value> {
  error = $state.raw<AppError | null>(null);
  #waiting: { value: Value } | null = null;
  #isBehind = $state(false);
  #last: Promise<void> = Promise.resolve();

  /** Make it as a component starts. What `read` gives then counts as stored. */
  constructor(
    read: () => Value,
    private readonly store: (value: Value) => Promise<unknown>,
  ) {
    let known = JSON.stringify(untrack(read));
    $effect(() => {
      const value = read();
      if (JSON.stringify(value) === known) return;
      [known, this.#waiting] = [JSON.stringify(value), { value }];
      this.#isBehind = true;
      const timer = setTimeout(() => void this.flush().catch(() => {}), PAUSE_MS);
      return () => clearTimeout(timer);
    });
    $effect(() => {
      if (this.#isBehind) return onCloseRequested((close) => void allSaved().then(close));
    });
    active.add(this);
    onDestroy(() => {
      const failed = (cause: unknown) => announce(`Not saved. ${asError(cause).message}`);
      void this.flush()
        .catch(failed)
        .finally(() => active.delete(this));
    });
  }

  /** Resolves once all that was typed is stored, and rejects if the last of it could not be. */
  flush(): Promise<void> {
    const waiting = this.#waiting;
    this.#waiting = null;
    if (waiting) this.#last = this.#last.catch(() => {}).then(() => this.#write(waiting.value));
    return this.#last;
  }

  async #write(value: Value): Promise<void> {
    try {
      await this.store(value);
      this.error = null;
    } catch (cause) {
      throw (this.error = asError(cause));
    } finally {
      this.#isBehind = this.#waiting !== null;
    }
  }
}
