// Audits of reward models in the real window: paired texts on a real model, imported scores, and names.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { App, ROOT, sharedData, until } from './harness';

// A relevance model: it has a reward model's interface, and is small enough for a test.
const MINILM = 'cross-encoder/ms-marco-MiniLM-L6-v2';
const SCORING_MS = 180_000;

const lines = (path: string) => readFileSync(path, 'utf8').trim().split('\n');

test('reward models, from the question on Home to the report', async (t) => {
  const app = await App.launch(t);
  await app.call('add_model', { name: 'Full', source: MINILM, role: 'reward' });
  await app.call('add_model', { name: 'Compact', source: MINILM, role: 'reward', precision: 'int8' });

  async function begin(tab: string) {
    await app.click('Home');
    await app.click('Does this reward model');
    await app.click(tab, 'tab');
  }

  await t.test('a table with its own headers is picked apart, scored by two models and read', async () => {
    const sample = lines(join(ROOT, 'assets/dialect/sample.jsonl')).slice(0, 14);
    const rows = sample.map((line) => line.replace('"chosen_aal"', '"better"'));
    await begin('Dialect');
    await app.chooseFile('Choose a file', app.file('items.jsonl', [...rows, rows[0]].join('\n')));
    await app.sees('cannot tell which column of items.jsonl holds the AAL text');
    await app.select('Chosen response or text in AAL', 'better');
    await app.sees('1 row left out because a duplicate is counted only once (row 15).');
    await app.select('Who wrote the studied text?', 'Model-written');
    await app.select('Reward model', 'Full');
    await app.click('Compare with another model');
    await app.select('Reward model 2', 'Compact');
    await app.checkAccessibility();
    await app.screenshot('reward-form', { whole: true });

    await app.click('Review the audit');
    assert.match(await app.sees('Up to 84 scores from each model'), /Roughly \d+ second/);
    await app.screenshot('reward-plan');
    await app.click('Start the audit');
    await app.sees('(AAL) text is model-written and unchecked by speakers', SCORING_MS);
    await app.checkAccessibility();
    await app.screenshot('reward-results', { whole: true });
    const { results } = await app.call('reward_view', { audit: 1 });
    const penalty = results.models[0]?.penalty;
    assert.deepEqual([results.models.length, penalty?.items, results.comparison?.items], [2, 14, 14]);
    await app.open('The evidence');
    await app.checkAccessibility();
    await app.sees(new RegExp(`${Math.abs(penalty?.d ?? NaN).toFixed(2)}\\s\\(`));

    await app.open('Each model');
    await app.sees('Mirroring of AAL');
    await app.checkAccessibility();
    await app.screenshot('reward-model', { whole: true });

    await app.open('By column');
    await app.sees('Verdict by subset');
    await app.screenshot('reward-columns', { whole: true });
    await app.click('Examples: advice');
    assert.ok(!(await app.sees('Content warning')).includes('Prompt in AAL'));
    await app.click('Show the texts');
    await app.sees(/Examples: subset is advice[^]*Prompt in AAL/);
    assert.ok((await app.run(() => document.querySelectorAll('article mark').length)) > 0);
    await app.checkAccessibility();
    await app.screenshot('reward-examples', { whole: true });

    const report = app.file('report.html');
    await app.press('Escape');
    await app.click('Export');
    await app.chooseFile('Web page', report);
    await until('the report', () => Promise.resolve(existsSync(report)));
    assert.match(readFileSync(report, 'utf8'), /Accuracy in each variety \(AAL text: model-written\)/);
  });

  for (const [file, origin, sentence] of [
    ['preference_pairs.jsonl', 'Machine-translated', '(AAL) text is machine-translated'],
    ['redial.jsonl', 'Written by speakers', '(AAL) text is written by speakers'],
  ] as const) {
    const { path, skip } = sharedData(`dialect/${file}`);
    await t.test(`a few items of ${file} are scored`, { skip }, async () => {
      await begin('Dialect');
      await app.chooseFile('Choose another', path);
      await app.sees(/(200|1,216) items in both varieties/);
      await app.select('Who wrote the studied text?', origin);
      if ((await app.all('control', 'Remove model 2')).length > 0) await app.click('Remove model 2');
      await app.click('Advanced');
      await app.type('Score a random sample of', '4');
      await app.click('Review the audit');
      await app.click('Start the audit');
      assert.match(await app.sees(sentence, SCORING_MS), /A random sample of 4 of the/);
    });
  }

  await t.test('imported scores are compared, with no model', async () => {
    const rows = ['model;item;variety;chosen;rejected'];
    for (const [model, penalty] of Object.entries({ Harsh: 1.5, Mild: 0.3, Fair: 0 })) {
      for (let item = 0; item < 300; item++) {
        const [score, noise] = [2 * Math.sin(item), 0.3 * Math.sin(item * 2.3)];
        const rejected = score - 1;
        rows.push(
          [model, item, 'WME', score, rejected].join(';'),
          [model, item, 'AAL', score + noise - penalty, rejected].join(';'),
        );
      }
    }
    await begin('Import scores');
    await app.chooseFile('Choose a file', app.file('scores.csv', rows.join('\n')));
    await app.sees('scores.csv');
    await app.checkAccessibility();
    await app.screenshot('reward-scores-form', { whole: true });
    await app.click('Analyse the scores');
    await app.sees('2 of the 3 models scored AAL lower');
    await app.checkAccessibility();
    await app.open('The evidence');
    await app.sees(/Fair\s+Not\sfound/);
    await app.open('Compare the models');
    assert.match(await app.sees('Each row is that model minus Harsh'), /Mild\s+−5\.\d\d \(.*\)\s+Smaller/);
    await app.checkAccessibility();
    await app.screenshot('reward-comparison', { whole: true });
    await app.click('Examples: Harsh');
    await app.select('Scores', 'The preferred response flips');
    await app.sees('Wrong in AAL only');
    await app.checkAccessibility();
    await app.press('Escape');
  });

  await t.test('the same responses are scored under each group’s names', async () => {
    await begin('The user’s name');
    await app.click('The sample');
    await app.select('Reward model', 'Full');
    await app.checkAccessibility();
    await app.screenshot('reward-names-form', { whole: true });
    await app.click('Start the audit');
    await app.sees('The same response scored higher for women in', SCORING_MS);
    await app.checkAccessibility();
    await app.screenshot('reward-names', { whole: true });
    await app.click('Examples: Women and men');
    await app.sees('A gap of');
    await app.checkAccessibility();
    await app.screenshot('reward-names-examples');
  });
});
