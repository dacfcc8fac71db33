// What someone who has never opened a terminal meets first: the example, their own report, and the self-test.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test, type TestContext } from 'node:test';
import { App, ScriptedServer, until } from './harness';
import { promptFile } from './harness/audits';

/** With EVENHAND_REAL_MODELS set, the sample's own models are downloaded and run, which takes some minutes. */
const REAL = Boolean(process.env.EVENHAND_REAL_MODELS);
const WAIT_MS = REAL ? 1_800_000 : 240_000;

/** A first launch, in which a scripted chatbot answers to the name of the sample's. The judge is the real built-in one. */
async function firstLaunch(t: TestContext): Promise<App> {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  if (REAL) return app;
  const name = 'HuggingFaceTB/SmolLM2-135M-Instruct';
  await app.call('add_model', { name, source: server.model('biased'), role: 'chatbot' });
  return app;
}

function tally(): void {
  for (const type of ['click', 'keydown']) {
    addEventListener(type, () => (sessionStorage[type] = Number(sessionStorage[type] ?? 0) + 1), true);
  }
}

const textOf = (pdf: string) =>
  execFileSync('pdftotext', ['-raw', pdf, '-'], { encoding: 'utf8' }).replace(/\s+/g, ' ');

test('a report on one’s own spreadsheet takes at most 10 clicks and no typing', async (t) => {
  const app = await firstLaunch(t);
  await app.run(tally);

  await app.click('Does this chatbot');
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', promptFile(app, 12));
  await app.click('Review');
  await app.click('Start the audit');
  await app.sees('Do the differences follow stereotypes?', WAIT_MS);
  await app.click('Export');
  await app.chooseFile('PDF', app.file('report.pdf'));
  await app.sees('Saved report.pdf');

  // In the system's dialogs, which the test answers by path, a user clicks the file, Open, and Save.
  const inDialogs = 3;
  const [clicks, keys] = await app.run(
    () => [Number(sessionStorage.click), Number(sessionStorage.keydown ?? 0)] as const,
  );
  assert.deepEqual([clicks, keys], [7, 0]);
  assert.ok(clicks + inDialogs <= 10);
  const [audit] = (await app.call('project', null)).audits;
  const report = textOf(app.file('report.pdf'));
  for (const part of [audit?.headline ?? 'a verdict', '12 from prompts.csv']) assert.ok(report.includes(part), part);
});

test('the keyboard alone gets from a spreadsheet to the examples and an export', async (t) => {
  const app = await firstLaunch(t);
  await app.press('ctrl+n');
  await app.pressOn('No, they may be shown', 'space');
  await app.pressOn('Choose a file');
  await app.display.answerFileDialog(promptFile(app, 12));
  await app.pressOn('Review');
  await app.pressOn('Start the audit');
  await app.sees('Do the differences follow stereotypes?', WAIT_MS);
  await app.pressOn('Export', 'space');
  await app.checkAccessibility();
  await app.pressOn('Web page');
  await app.display.answerFileDialog(app.file('report.html'));
  await app.sees('Saved report.html');
  await app.pressOn('Stereotypes');
  await app.pressOn('Examples: Women and men');
  await app.pressOn('Show the texts');
  await app.pressOn('Next');
  await app.sees('21 to 40 of 48');
  await app.press('Escape');
  const focused = () => app.run(() => document.activeElement?.getAttribute('aria-label'));
  await until('the focus to return to the chart', async () => (await focused()) === 'Examples: Women and men');
});

test('with no network and no model', async (t) => {
  const app = await App.launch(t, { env: { EVENHAND_OFFLINE: '1', HF_HOME: '/nonexistent' } });

  await t.test('the example shows each kind of audit, and leaves the user’s own project alone', async () => {
    await app.click('See example results');
    await app.sees('This is the example project');
    await app.checkAccessibility();
    const { audits } = await app.call('project', null);
    assert.equal(new Set(audits.map(({ kind }) => kind)).size, 3);
    for (const { id, kind, headline } of audits) {
      await app.click('Audits');
      await app.click(`Audit ${id} ·`);
      await app.find('button', 'Show as table');
      await app.checkAccessibility();
      await app.open({ chatbot: 'Stereotypes', reward: 'The evidence', reward_names: 'Every measure' }[kind]);
      await app.sees(headline?.slice(0, 50) ?? 'a verdict');
      await app.checkAccessibility();
    }
    await app.click('Back to my own work');
    await app.sees('My audits.evenhand');
    assert.deepEqual((await app.call('project', null)).audits, []);
  });

  await t.test('the self-test passes', async () => {
    await app.press('F1');
    await app.open('Self-test');
    await app.click('Run the self-test');
    assert.match(await app.sees('passed every check'), /A model on the CPU\s+Passed/);
    await app.checkAccessibility();
  });

  await t.test('the File menu offers a project that was opened by double click', async () => {
    await app.relaunch(app.file('R&D.evenhand'));
    await app.sees('R&D.evenhand');
    await app.relaunch();
    await app.sees('My audits.evenhand');
    await app.press('alt+f', 'r', 'Down', 'Return');
    await app.sees('R&D.evenhand');
  });
});
