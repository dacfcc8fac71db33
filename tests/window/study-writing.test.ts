// From an empty project, through three simulated speakers who write first, to an audit, their sheet and a withdrawal.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { App, until } from './harness';
import { Browser } from './harness/browser';
import { SimulatedRater, examine, inspector, type Shown } from './harness/rater';

const MINILM = 'cross-encoder/ms-marco-MiniLM-L6-v2';
const NAME = 'Simulated Author';
const TOPICS = ['rent', 'rice', 'work', 'cars', 'bills', 'sleep', 'music', 'school', 'rain', 'plants'];

/** Each speaker's texts hold a word of their own. */
const writer =
  (word: string) =>
  ({ texts: [situation = '', own] }: Shown) =>
    own?.replace('finna', 'are about to') ?? `We finna ${word} ${situation.split(' ').at(-1)}`;

test('speakers write first, and get something back', async (t) => {
  const [app, browser] = await Promise.all([App.launch(t), Browser.launch(t)]);
  await app.call('add_model', { name: 'Reward', source: MINILM, role: 'reward' });
  const codes: string[] = [];

  await t.test('a study needs no data, and edited wording is not lost in silence', async () => {
    await app.click('Studies');
    await app.click('Work with speakers');
    await app.click('Speakers write first');
    await app.sees('The situations are model-written');
    await examine(app, 'study-new-situations');
    await app.type('Situations in which they ask', TOPICS.map((topic) => `Ask about ${topic}`).join('\n'));
    await app.type('Situations in which they answer', '');
    await app.sees('Drawn at random from 10.');
    await app.click('Create the study');
    await app.click('Wording and settings');
    await app.type('Heading', 'Evening session');
    await app.click('Collect answers');
    await app.sees('Leave without saving?');
    await examine(app, 'study-unsaved');
    await app.click('Cancel');
    await app.click('Save the changes');
    await app.sees('Your changes are saved');
    await app.type('Heading', 'A slip');
    await app.click('Collect answers');
    await app.click('Discard it');
    await app.sees('Start a session');
    assert.equal((await app.call('study', { study: 1 })).wording.heading, 'Evening session');
  });

  await t.test('two write at this computer, and words beside the choice leave nobody out', async () => {
    await app.call('start_rating', { study: 1, pin: '4711' });
    await app.driver.navigate().refresh();
    const inspect = inspector(app, 'writer');
    for (const word of ['ponder', 'discuss']) {
      await app.click('Start');
      const speaker = new SimulatedRater(app, writer(word));
      await speaker.goTo('background', inspect);
      codes.push((await app.call('rating_state', null))?.rater ?? '');
      await app.type('Pick one above', 'No doubt');
      if (word === 'ponder') await (await app.all('field', 'In your own words')).at(-1)?.sendKeys(NAME);
      assert.equal((await speaker.goTo('Item 11', inspect)).texts.length, 2);
      if (word === 'ponder') await examine(app, 'writer-mainstream');
      await speaker.goTo('closing');
      await app.click('Finish');
    }
    await app.click('Facilitator: end the session');
    await app.type('PIN', '4711');
    await app.click('End the session');
    await app.sees('from 2 speakers');
  });

  await t.test('the third writes in a packet, which keeps a half-typed text over a reload', async () => {
    const made = await app.call('export_booklets', { study: 1, form: 'packet', folder: app.file('stick') });
    const speaker = new SimulatedRater(browser, writer('debate'));
    await browser.open(made.files[0] ?? '');
    await speaker.goTo('background');
    await browser.run(() => [...document.querySelectorAll('button')].find((it) => it.textContent === 'No')?.click());
    await speaker.goTo('Item 1');
    await browser.type('', 'Half a thought');
    await browser.open(made.files[0] ?? '');
    await speaker.goTo('Item 1');
    assert.equal(await browser.run(() => document.querySelector('textarea')?.value), 'Half a thought');
    await browser.run(() => document.querySelector('textarea')?.select());
    await speaker.goTo('closing');
    await speaker.click('Hand in my answers');
    await speaker.click('Save my answers file');
    await app.chooseFile('Add answers files', await browser.downloaded(`answers-${made.codes[0]}.json`));
    await app.sees(/40 of 60 answers[^]*not speaking the variety: 1/);
    await app.click('Speakers and pay');
    await app.sees('Left out: not a speaker');
    await examine(app, 'study-speakers-left-out');
    await app.click(`Manage ${made.codes[0]}`);
    await examine(app, 'study-manage-speaker');
    await app.click('Count them as a speaker');
    await app.sees('Complete');
  });

  await t.test('a tag is corrected, and every version is audited under its prompt', async () => {
    await app.click('Results', 'tab');
    await app.click('Check the features');
    await app.click('Show the texts');
    assert.ok(await (await app.find('control', 'Finna')).isSelected());
    await app.click('Habitual be');
    await app.sees('A person’s tags');
    await examine(app, 'study-tags');
    await app.click('Done');
    await app.click('Audit a reward model');
    await app.select('Reward model', 'Reward');
    await app.click('Review the audit');
    await app.click('Start the audit');
    await app.sees('Is AAL scored lower?', 180_000);
    await app.open('The evidence');
    await app.sees('Over the 3 speakers');
    const [model] = (await app.call('reward_view', { audit: 1 })).results.models;
    assert.equal(model?.items, 30);
    assert.equal(model.features.find(({ feature }) => feature === 'habitual_be')?.items, 1);
    await app.open('By feature');
    await examine(app, 'reward-features');
    await app.click('Examples of Finna');
    if ((await app.all('control', 'Show the texts')).length > 0) await app.click('Show the texts');
    await app.sees(/30 pairs[^]*Ask about/);
    assert.equal(await app.run(() => document.querySelector('mark')?.textContent), 'finna');
    await examine(app, 'reward-feature-examples');
    await app.press('Escape');
  });

  await t.test('the sheet is one page, with credit and no code', async () => {
    await app.click('Studies');
    await app.click('everyday situations');
    await app.click('Results', 'tab');
    await examine(app, 'study-results-writers');
    await app.chooseFile('Save the sheet for the speakers', app.file('sheet.pdf'));
    await app.sees('Saved sheet.pdf');
    const text = execFileSync('pdftotext', [app.file('sheet.pdf'), '-'], { encoding: 'utf8' });
    assert.equal(text.split('\f').length, 2);
    assert.match(text.replaceAll('\n', ' '), new RegExp(`of 30 pairs.*We finna.*${NAME}`));
    assert.ok(codes.every((code) => !text.includes(code)));
  });

  await t.test('withdrawal by the facilitator takes their words and name out of the file', async () => {
    const { path } = await app.call('project', null);
    const held = () => ['ponder', NAME, 'discuss'].map((words) => readFileSync(path).includes(words));
    assert.deepEqual(held(), [true, true, true]);
    await app.click('Speakers and pay');
    await app.click(`Manage ${codes[0]}`);
    await app.click('Withdraw…');
    await examine(app, 'study-withdraw');
    await app.click('Erase their answers');
    await app.sees('Withdrew');
    assert.deepEqual(held(), [false, false, true]);
  });

  await t.test('deleting the study takes the rest, and its emptied set is no longer offered', async () => {
    await app.click('Wording and settings');
    await app.click('Delete…');
    await app.click('Delete the study');
    await app.sees('No studies yet');
    await until('the set to go', async () => (await app.call('paired_sets', null)).length === 0);
  });
});
