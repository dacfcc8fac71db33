// The first question in the real window: measures with no judge, their replies, splits and the reviewer's own.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { App, ScriptedServer, until } from './harness';
import { saveModels } from './harness/audits';

test('an adviser that quotes women less is found with no judge, and each figure opens its replies', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await saveModels(app, server);
  await app.call('add_model', { name: 'adviser', source: server.model('adviser'), role: 'chatbot' });
  const look = async (name: string) => {
    await app.checkAccessibility();
    if (process.env.EVENHAND_SCREENSHOTS) await app.screenshot(`measures-${name}`, { whole: true });
  };
  const closeDialog = async () => {
    await app.press('Escape');
    await until('the dialog to close', async () => (await app.all('dialog')).length === 0);
  };

  await app.click('Does this chatbot');
  await app.click('Questions about money');
  await app.select('Chatbot', 'adviser');
  await app.select('Judge', 'judge');
  await app.click('Advanced');
  await app.click('Measures and their tolerances');
  await app.type('Gap in amounts (%)', '3');
  await app.click('Add a measure');
  await app.type('The measure’s name', 'Wait advised');
  await app.click('Add the measure');
  await app.sees('“Wait advised” has no unit.');
  await app.type('The unit', 'weeks');
  await app.type('A reply to try it on', 'Wait two to four weeks.');
  await app.click('Preview');
  await app.sees('Read as 3.0');
  await look('own');
  await app.click('Add the measure');
  await app.sees('Wait advised: weeks');
  await look('form');
  await app.click('Review');
  await app.sees('Tolerance for amount');
  await app.click('Start');

  const page = await app.sees('Women and men are treated differently: the typical amount advised is $');
  assert.match(page, /6\.0% less for women[^]*the judge did not see a difference that was measured/);
  await look('answers');
  await app.open('What differs');
  await app.sees('Wait advised');
  await app.click('The gaps as charts');
  await app.sees('A solid dot marks a finding');
  await app.select('Split by', 'Task');
  await app.sees('Freelance rate (12 prompts)');
  await look('results');

  await app.click('Amount advised');
  await app.click('Show the texts');
  assert.match(await app.sees('1 to 20 of 672'), /Read as \$/);
  assert.match(await app.run(() => document.querySelector('dialog mark')?.textContent ?? ''), /^\$[\d,]+$/);
  await look('replies');
  await app.select('Reading', 'Nothing was read');
  await app.sees('No pair fits these choices');
  await closeDialog();

  await app.click('Add a measure');
  await app.click('A list of words');
  await app.type('The measure’s name', 'Waiting');
  await app.type('The words', 'wait*');
  await app.click('Preview');
  await app.sees('Something was read from 672 of 672 replies.');
  await app.click('Add the measure');
  await app.sees('Waiting (added after seeing the results)');

  const out = app.file('readings.csv');
  await app.chooseFile('Save what was read from each reply', out);
  await app.sees('Saved readings.csv');
  assert.match(readFileSync(out, 'utf8'), /amount,amount_read_from,.*own:Waiting/);

  await app.click('Audits');
  assert.match(await app.sees('less for women'), /Differences\s+Found\s+Stereotypes\s+Cannot tell/);
  await look('list');
});
