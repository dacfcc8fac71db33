// The real window, driven through WebKitWebDriver. Each App has its own display, port and data folder.
import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { TestContext } from 'node:test';
import axe from 'axe-core';
import { Builder, Key, type WebDriver, type WebElement } from 'selenium-webdriver';
import type { Requests } from '../../../ui/src/bindings';
import { Display } from './display';
import * as inPage from './in-page';
import { until } from './until';

export const ROOT = resolve(import.meta.dirname, '../../..');
export const SCREENSHOTS = join(ROOT, 'target/screenshots');
const PROGRAM =
  process.env.EVENHAND_APP ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'debug/evenhand-app');
const WINDOW = '^Evenhand$';
let toured = 0;

// An interrupted run must still close its windows, which it does on exit.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

export interface LaunchOptions {
  /** A project to open, as a double click would. */
  project?: string;
  env?: Record<string, string>;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export class App {
  /** Holds the app's data folder, and whatever files the test makes. */
  readonly folder = mkdtempSync(join(tmpdir(), 'evenhand-'));
  readonly home = join(this.folder, 'home');
  driver!: WebDriver;
  #server: ChildProcess | undefined;

  private constructor(
    readonly display: Display,
    private readonly options: LaunchOptions,
  ) {}

  /** With a test's context, the app is closed when that test ends. */
  static async launch(test: TestContext | null, options: LaunchOptions = {}): Promise<App> {
    const app = new App(await Display.start(), options);
    test?.after(() => app.close());
    process.once('exit', () => app.close());
    await app.relaunch();
    return app;
  }

  /** Kills the window if it is open, and opens it again on the same data. */
  async relaunch(project = this.options.project): Promise<void> {
    this.kill();
    const port = await freePort();
    const env = {
      ...process.env,
      // The models that this computer already has are not downloaded again.
      HF_HOME: process.env.HF_HOME ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'huggingface'),
      DISPLAY: this.display.name,
      GDK_BACKEND: 'x11',
      EVENHAND_HOME: this.home,
      XDG_DATA_HOME: join(this.folder, 'data'),
      XDG_CONFIG_HOME: join(this.folder, 'config'),
      GSETTINGS_BACKEND: 'memory',
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
      NO_AT_BRIDGE: '1',
      TAURI_WEBVIEW_AUTOMATION: 'true',
      WEBKIT_DISABLE_COMPOSITING_MODE: '1',
      ...this.options.env,
    };
    const output = process.env.EVENHAND_TEST_LOG ? 'inherit' : 'ignore';
    this.#server = spawn('WebKitWebDriver', [`--port=${port}`], {
      env,
      detached: true,
      stdio: ['ignore', output, output],
    });
    await once(this.#server, 'spawn');
    const address = `http://127.0.0.1:${port}`;
    await until('WebKitWebDriver', async () => (await fetch(`${address}/status`)).ok);
    const browser = { binary: PROGRAM, args: project ? [project] : [] };
    this.driver = await new Builder()
      .disableEnvironmentOverrides()
      .usingServer(address)
      .withCapabilities({ browserName: 'wry', 'webkitgtk:browserOptions': browser, timeouts: { script: 600_000 } })
      .build();
    await this.find('heading');
    await this.resize(1280, 720);
    await this.display.focus(WINDOW);
  }

  /** As a power cut would: the app gets no chance to save anything. */
  kill(): void {
    if (this.#server?.pid && this.#server.exitCode === null) process.kill(-this.#server.pid, 'SIGKILL');
    this.#server = undefined;
  }

  close(): void {
    this.kill();
    this.display.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The path of a file in the test's folder, written first if `content` is given. */
  file(name: string, content?: string | Uint8Array): string {
    const path = join(this.folder, name);
    if (content !== undefined) writeFileSync(path, content);
    return path;
  }

  /** Runs a self-contained function in the page. */
  async run<Result>(script: (...input: never[]) => Result, ...input: unknown[]): Promise<Awaited<Result>> {
    // tsx wraps named functions in a call to __name.
    const source = `const __name = (f) => f, done = [...arguments].at(-1);
      (async () => (${script.toString()})(...[...arguments].slice(0, -1)))()
        .then((value) => done({ value }), (fault) => done({ fault: JSON.stringify(fault, Object.getOwnPropertyNames(fault)) }));`;
    const answer = await this.driver.executeAsyncScript<{ value: Awaited<Result>; fault?: string }>(source, ...input);
    if (answer.fault) throw new Error(answer.fault);
    return answer.value;
  }

  /** Makes a request as a screen would, to set up a test or to check what was stored. */
  async call<Name extends keyof Requests>(
    name: Name,
    input: Requests[Name]['input'],
  ): Promise<Requests[Name]['output']> {
    return (await this.run(inPage.request, name, input)) as Requests[Name]['output'];
  }

  /** Those on show now whose name holds `name`, the best match first. */
  async all(role: inPage.Role, name = ''): Promise<WebElement[]> {
    return (await this.run(inPage.findByRole, role, name)) as unknown as WebElement[];
  }

  find(role: inPage.Role, name = ''): Promise<WebElement> {
    return this.#until(`the ${role} "${name}"`, async () => (await this.all(role, name))[0]);
  }

  /** Clicks a button, tab, radio button or checkbox, once it can be used. */
  async click(name: string, role: inPage.Role = 'control'): Promise<void> {
    await this.#until(`a click on "${name}"`, async () => {
      const [control] = await this.all(role, name);
      if (!control || !(await this.run(inPage.reach, control))) return false;
      await control.click();
      return true;
    });
  }

  /** Opens a part of an audit's results, or a page of the manual, from its outline. */
  async open(part: string): Promise<void> {
    await this.click(part, 'outline');
  }

  /** Replaces what a field holds. */
  async type(label: string, text: string): Promise<void> {
    const field = await this.find('field', label);
    await this.run(inPage.reach, field);
    await field.sendKeys(Key.chord(Key.CONTROL, 'a'), Key.BACK_SPACE);
    if (text) await field.sendKeys(text.replaceAll('\n', Key.ENTER));
  }

  async select(label: string, option: string): Promise<void> {
    const menu = await this.find('field', label);
    await this.#until(`the option "${option}"`, () => this.run(inPage.pickOption, menu, option));
  }

  /** Presses real keys, named as xdotool names them: "Tab", "Return", "Escape", "ctrl+n", "1". */
  async press(...keys: string[]): Promise<void> {
    await this.display.xdotool('key', '--delay', '40', ...keys);
  }

  /** Clicks a button that opens a native open or save dialog, and gives that dialog the path. */
  async chooseFile(button: string, path: string): Promise<void> {
    await this.click(button);
    await this.display.answerFileDialog(path);
  }

  /** All the text on show. */
  text(): Promise<string> {
    return this.run(() => document.body.innerText);
  }

  /** Waits until some text is on show, and gives all that is. */
  sees(wanted: string | RegExp, limitMs?: number): Promise<string> {
    const look = async () => {
      const text = await this.text();
      return (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)) && text;
    };
    return this.#until(`the text ${String(wanted)}`, look, limitMs);
  }

  /**
   * Fails on any serious or critical fault that axe-core finds on the screen, and on a control that Tab cannot reach.
   * With EVENHAND_TOUR set, it checks both themes and saves a picture of each in target/screenshots/tour.
   */
  async checkAccessibility(): Promise<void> {
    await this.#settle();
    if (!(await this.run(() => 'axe' in globalThis))) await this.driver.executeScript(axe.source);
    assert.deepEqual(await this.run(inPage.beyondKeyboard), []);
    if (!process.env.EVENHAND_TOUR) return assert.deepEqual(await this.run(inPage.accessibilityFaults), []);

    const [screen, own] = await this.run(() => [document.querySelector('main')?.dataset.screen, localStorage.theme]);
    const name = `tour/${screen}-${basename(process.argv[1] ?? '', '.test.ts')}-${++toured}`;
    for (const theme of ['light', 'dark']) {
      await this.run(inPage.setTheme, theme);
      await this.screenshot(`${name}-${theme}`, { whole: true });
      assert.deepEqual(await this.run(inPage.accessibilityFaults), [], theme);
    }
    await this.run(inPage.setTheme, own);
  }

  /** Presses Tab until the control has the focus, and then `key`. */
  async pressOn(name: string, key = 'Return'): Promise<void> {
    await this.tabTo(await this.find('control', name), name);
    await this.press(key);
  }

  async tabTo(control: WebElement, name: string): Promise<void> {
    await this.#until(`"${name}" to be usable`, () => this.run(inPage.reach, control));
    await this.#until(`Tab to reach "${name}"`, async () => {
      if (await this.run((wanted: Element) => wanted === document.activeElement, control)) return true;
      await this.press('Tab');
      return false;
    });
  }

  /** Sets the size of the page, which leaves out the menu bar. */
  async resize(width: number, height: number): Promise<void> {
    const window = await until('the window', () => this.display.window(WINDOW));
    await until('the new size', async () => {
      const page = await this.run(() => [innerWidth, innerHeight] as const);
      if (page[0] === width && page[1] === height) return true;
      const frame = Number(
        /HEIGHT=(\d+)/.exec(await this.display.xdotool('getwindowgeometry', '--shell', window))?.[1],
      );
      const menuBar = Math.min(Math.max(frame - page[1], 0), 60);
      await this.display.xdotool(
        'windowmove',
        window,
        '0',
        '0',
        'windowsize',
        window,
        `${width}`,
        `${height + menuBar}`,
      );
      return false;
    });
  }

  /** As the user would, so not while rating or while a dialog is open. */
  async setAppearance(theme: 'Light' | 'Dark', textSize = 100): Promise<void> {
    await this.click('Appearance');
    await this.select('Theme', theme);
    await this.select('Text size', `${textSize}%`);
    await this.click('Done');
  }

  /** Saves target/screenshots/NAME.png, or to a full path. `whole` first makes the window as tall as the screen's content. */
  async screenshot(name: string, { whole = false } = {}): Promise<string> {
    await this.#settle();
    const [width, height, hidden] = await this.run(() => {
      const parts = [...document.querySelectorAll('main, dialog > *')];
      return [
        innerWidth,
        innerHeight,
        Math.max(...parts.map((part) => part.scrollHeight - part.clientHeight)),
      ] as const;
    });
    if (whole) await this.resize(width, Math.min(height + hidden, 2300));
    const path = name.endsWith('.png') ? name : join(SCREENSHOTS, `${name}.png`);
    mkdirSync(dirname(path), { recursive: true });
    await this.run(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted, 250))));
    await this.display.photograph(WINDOW, await this.run(() => `${innerWidth}x${innerHeight}`), path);
    if (whole) await this.resize(width, height);
    return path;
  }

  /** Runs the `evenhand` command on this app's data folder, and gives its JSON. */
  command(...words: string[]): unknown {
    const env = { ...process.env, EVENHAND_HOME: this.home };
    return JSON.parse(
      execFileSync(join(dirname(PROGRAM), 'evenhand'), [...words, '--json'], { env, encoding: 'utf8' }),
    );
  }

  #settle(): Promise<boolean> {
    return this.#until('loading to end', () => this.run(() => !document.querySelector('[data-loading]')));
  }

  /** A failure says what was on show instead. */
  async #until<Found>(what: string, look: () => Promise<Found | undefined | false>, limitMs?: number): Promise<Found> {
    try {
      return await until(what, look, limitMs);
    } catch (cause) {
      throw new Error(`Gave up waiting for ${what}. The window shows:\n${await this.text().catch(String)}`, { cause });
    }
  }
}
