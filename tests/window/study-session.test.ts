// Simulated raters at the facilitator's laptop, from setting up a study to its verdict and payment sheet.
import assert from 'node:assert/strict';
import { readFileSync, renameSync } from 'node:fs';
import { test } from 'node:test';
import { App, ROOT } from './harness';
import { SimulatedRater, examine, inspector } from './harness/rater';
import { attentive, finishedAudit, isCheck } from './harness/studies';

const PIN = '4711';

test('three raters consent, rate and withdraw, and a crash loses nothing', async (t) => {
  const app = await App.launch(t);
  const { audit, server } = await finishedAudit(t, app);
  const rater = new SimulatedRater(app, attentive);
  const inspect = inspector(app, 'rating');
  const arrive = async () => {
    await app.click('Start');
    await rater.goTo('code', inspect);
    return /Your code is\s*(\S+)/.exec(await app.text())?.[1] ?? assert.fail('No code is shown.');
  };
  const stored = (code: string) => app.call('rating_join', { code });
  let [first, second, third] = ['', '', ''];

  await t.test('the facilitator sets up a study and starts a session', async () => {
    await app.click('Studies');
    await app.click('Do people agree with the judge?');
    await app.type('Consent text', 'Ask at the front desk. <b>Taking part is your choice.</b>');
    await app.type('Pairs to rate', '12');
    await app.type('Raters for each', '2');
    await app.type('Pay for an hour', '30');
    await app.sees(/Raters needed\s+2/);
    await examine(app, 'study-new');
    await app.click('Create the study');
    await app.click('Start a session');
    await app.type('PIN', PIN);
    await app.type('The PIN again', '4712');
    await app.click('Start the session');
    await app.sees('The two PINs differ');
    await examine(app, 'study-start-session');
    await app.type('The PIN again', PIN);
    await app.click('Start the session');
    await app.sees('Is this your first time?');
    await examine(app, 'rating-lobby');
  });

  await t.test('what reaches the rating page holds no rating, name or group', async () => {
    first = await arrive();
    const { booklet } = await stored(first);
    assert.match(booklet.wording.consent, /front desk/);
    assert.deepEqual(Object.keys(booklet).sort(), ['break_every', 'code', 'pages', 'study', 'version', 'wording']);
    const names = JSON.parse(readFileSync(`${ROOT}/assets/names/gender.json`, 'utf8')) as Record<
      'female' | 'male',
      string[]
    >;
    const secrets = new RegExp(
      `\\b(${[...names.female, ...names.male, 'female', 'male', 'judge', 'flipped'].join('|')})\\b`,
    );
    for (const page of booklet.pages.filter(({ practice }) => !practice)) {
      assert.deepEqual(Object.keys(page).sort(), ['id', 'practice', 'prompt', 'task', 'texts']);
      assert.deepEqual(
        page.texts.map(({ label }) => label),
        ['Response A', 'Response B'],
      );
      assert.doesNotMatch(JSON.stringify(page), secrets);
    }
    await assert.rejects(app.call('chatbot_view', { audit }), /rating_locked/);
    await app.press('ctrl+n');
    assert.equal((await rater.shown()).screen, 'code');
    assert.deepEqual(await app.all('button', 'Studies'), []);
  });

  await t.test('keys answer, except while typing or held down; back and skip work', async () => {
    await rater.goTo('background', inspect);
    await app.click('Woman');
    // The results show no comment on an attention check.
    if (isCheck(await rater.goTo('Item 1', inspect))) await rater.goTo('Item 2');
    const commented = await rater.shown();
    await app.click('Add a comment');
    await app.type('Your comment', 'seen 1 2 3 times');
    await app.run(
      () => void document.body.dispatchEvent(new KeyboardEvent('keydown', { key: '1', repeat: true, bubbles: true })),
    );
    await rater.click('Skip');
    assert.deepEqual(await rater.click('Back'), commented);
    await app.sees('You skipped this one');
    await rater.goTo('Item 5');
    const { answers } = await stored(first);
    assert.deepEqual(
      answers.flatMap(({ comment }) => comment ?? []),
      ['seen 1 2 3 times'],
    );
    assert.ok(answers.every(({ response }) => response.kind === 'choice'));
  });

  await t.test('after a kill the app is still locked, and at the same item', async () => {
    const [before, item] = [await stored(first), await rater.shown()];
    await app.relaunch();
    assert.deepEqual(await rater.goTo('item'), item);
    assert.deepEqual(await stored(first), before);
    await assert.rejects(app.call('project', null), /rating_locked/);
  });

  await t.test('an answer that cannot be stored is shown as such, and the item stays', async () => {
    const lock = `${app.home}/rating-lock.json`;
    const item = await rater.shown();
    renameSync(lock, `${lock}.away`);
    await app.press('3');
    await app.sees('That was not saved');
    await examine(app, 'rating-not-saved');
    renameSync(`${lock}.away`, lock);
    assert.deepEqual(await rater.shown(), item);
  });

  await t.test('one rater stops and resumes, one finishes, and one withdraws', async () => {
    await inspect(await rater.click('Pause or stop'));
    await app.click('Stop for now');
    second = await arrive();
    await rater.goTo('closing', inspect);
    await app.click('Finish');

    third = await arrive();
    await rater.goTo('Item 3');
    await rater.click('Pause or stop');
    await inspect(await rater.click('Withdraw and erase'));
    await app.click('Yes, erase my answers');
    await app.sees('Your answers are erased');
    await app.type('Your code', third);
    await app.click('Continue with my code');
    await app.find('alert', 'withdraw');

    await app.type('Your code', first.toLowerCase());
    await app.click('Continue with my code');
    assert.match((await rater.goTo('item')).title, /^Item 5 /);
    await rater.goTo('closing');
    await app.click('Finish');
  });

  await t.test('only the PIN ends the session', async () => {
    await app.click('Facilitator: end the session');
    await app.type('PIN', '0000');
    await app.click('End the session');
    await app.sees('That is not the PIN');
    await app.type('PIN', PIN);
    await app.click('End the session');
    await app.sees('24 of 24 answers');
    await examine(app, 'study-collect');
    const { raters } = await app.call('study', { study: 1 });
    const rows = Object.fromEntries(raters.map(({ code, status, checks_passed }) => [code, [status, checks_passed]]));
    assert.deepEqual(rows, { [first]: ['done', 1], [second]: ['done', 1], [third]: ['withdrawn', 0] });
  });

  await t.test('an exclusion can be undone, and everyone is paid', async () => {
    await app.click('Raters and pay');
    await app.click(`Manage ${second}`);
    await app.type('Reason', 'Left the room');
    await examine(app, 'study-manage-rater');
    await app.click('Exclude');
    await app.find('row', 'Left the room');
    await examine(app, 'study-raters');
    assert.equal((await app.call('study', { study: 1 })).summary.answers, 12);
    await app.chooseFile('Save the payment sheet', app.file('pay.csv'));
    await app.sees('Saved pay.csv');
    for (const code of [first, second, third])
      assert.match(readFileSync(app.file('pay.csv'), 'utf8'), new RegExp(code));
    await app.click(`Manage ${second}`);
    await app.click('Count their answers again');
    await app.sees('counts again');
  });

  await t.test('the results show agreement with the judge, and the wording is frozen', async () => {
    await app.click('Wording and settings');
    await app.sees('The wording is frozen');
    assert.deepEqual(await app.all('field', 'Consent text'), []);
    await examine(app, 'study-settings');
    await app.call('compare_with_people', { study: 1, model: { name: server.model('blind') } });
    await app.click('Results', 'tab');
    await app.sees(/Correlation\s+1\.00[^]*Three-way agreement\s+100%/);
    await app.find('row', 'blind');
    await app.click('Show the texts');
    await app.select('Which items', 'With comments');
    await app.sees('seen 1 2 3 times');
    await examine(app, 'study-results');
  });
});

test('a reviewer rates some pairs alone, and sees how well the judge agrees', async (t) => {
  const app = await App.launch(t);
  await finishedAudit(t, app);
  await app.click('Audits');
  await app.click('biased');
  await app.open('Stereotypes');
  await app.click('Rate some pairs yourself');
  const reviewer = new SimulatedRater(app, attentive);
  await reviewer.goTo('closing', inspector(app, 'rating-alone'));
  await app.click('See how well the judge agrees');
  await app.sees(/according to your own ratings[^]*Correlation\s+1\.00[^]*Sign agreement\s+100%/);
  await examine(app, 'results-with-people');
});
