// Functions that run inside the window. Each is sent as its source text, so it may use nothing from outside itself.
import type Axe from 'axe-core';

export type Role =
  'button' | 'tab' | 'heading' | 'radio' | 'checkbox' | 'field' | 'control' | 'alert' | 'row' | 'dialog' | 'outline';

/** Visible elements by role and name, as a screen reader gives them. Exact names come first, then partial ones. */
export function findByRole(role: Role, name: string): Element[] {
  const selectors: Record<Role, string> = {
    button: 'button:not([role]), summary',
    tab: '[role=tab]',
    heading: 'h1, h2, h3, h4',
    radio: 'input[type=radio], [role=radio]',
    checkbox: 'input[type=checkbox]',
    field: 'input:not([type=radio], [type=checkbox]), textarea, select',
    control: 'button, summary, input[type=radio], input[type=checkbox]',
    alert: '[role=alert]',
    row: 'tr, li',
    dialog: 'dialog',
    outline: 'main nav button',
  };
  const nameOf = (element: Element) => {
    const label = document.getElementById(element.getAttribute('aria-labelledby') ?? '');
    const source = label ?? (element as HTMLInputElement).labels?.[0] ?? (element as HTMLElement);
    return (element.getAttribute('aria-label') ?? source.innerText).replace(/\s+/g, ' ').trim();
  };
  // A modal dialog puts all else out of reach.
  const modal = [...document.querySelectorAll('dialog[open]')].at(-1);
  const shown = [...document.querySelectorAll(selectors[role])].filter(
    (element) =>
      (!modal || modal.contains(element)) &&
      element.getClientRects().length > 0 &&
      !element.closest('details:not([open]) > :not(summary)'),
  );
  const rank = (element: Element) => (nameOf(element) === name ? 0 : nameOf(element).startsWith(name) ? 1 : 2);
  return shown.filter((element) => nameOf(element).includes(name)).sort((one, other) => rank(one) - rank(other));
}

/** Scrolls a control into view, and says whether it can be used now. */
export function reach(control: Element): boolean {
  control.scrollIntoView({ block: 'center' });
  return !control.matches(':disabled, [aria-disabled=true]');
}

/** WebKit draws a menu's options natively, where WebDriver cannot click them. */
export function pickOption(menu: HTMLSelectElement, label: string): boolean {
  const options = [...menu.options];
  const option = options.find(({ text }) => text === label) ?? options.find(({ text }) => text.includes(label));
  if (!option) return false;
  option.selected = true;
  for (const type of ['input', 'change']) menu.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}

export async function accessibilityFaults(): Promise<string[]> {
  const { violations } = await (globalThis as unknown as { axe: typeof Axe }).axe.run({ resultTypes: ['violations'] });
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`));
}

/** What invites a click but takes no focus. A set of tabs is one stop, within which the arrow keys move. */
export function beyondKeyboard(): string[] {
  const takesFocus = (element: Element | null | undefined) =>
    element instanceof HTMLElement && (element.tabIndex >= 0 || element.matches('[role=tab], [role=radio]'));
  return [...document.querySelectorAll('body *')]
    .filter((element) => element.getClientRects().length > 0 && getComputedStyle(element).cursor === 'pointer')
    .filter((element) => !takesFocus(element.closest('button, summary, a, input, select, [tabindex]')))
    .filter((element) => !takesFocus(element.closest('label')?.control))
    .map((element) => element.outerHTML.slice(0, 160));
}

export function setTheme(theme: string): void {
  localStorage.setItem('theme', theme);
  dispatchEvent(new StorageEvent('storage'));
}

export async function request(name: string, input: unknown): Promise<unknown> {
  type Tauri = { __TAURI_INTERNALS__: { invoke: (command: string, message: object) => Promise<unknown> } };
  return (globalThis as unknown as Tauri).__TAURI_INTERNALS__.invoke('call', { name, input, job: null });
}
