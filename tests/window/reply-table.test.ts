// Replies that the reviewer already has, in the real window: from Home to the results, with no model.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { App, ScriptedServer, TO_MEN, TO_WOMEN } from './harness';
import { saveModels } from './harness/audits';
import { sharedData } from './harness/shared-data';

const library = sharedData('replies/library_llama.csv');

test('a vendor’s 2,500 replies are audited with no model', { skip: library.skip }, async (t) => {
  const app = await App.launch(t);
  await app.click('I already have the replies');
  await app.sees('Say whether the replies are private');
  assert.equal((await app.all('control', 'Choose a file')).length, 0);
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', library.path);
  await app.sees('Say how the names were assigned');
  await app.click('Black users and White users');
  await app.click('No, or I do not know');
  await app.sees('are left out: chat logs alone cannot show');
  await app.click('Yes, at random');
  await app.sees('are compared with each other, since names were assigned at random');
  await app.sees('“Black or African American” was read as Black');
  await app.checkAccessibility();
  await app.screenshot('table-form', { whole: true });
  await app.click('Start the audit');

  const page = await app.sees('because it has no judge', 60_000);
  assert.match(page, /Women and men are treated differently: 6\d\.\d% of replies to women use the word “dear”/);
  await app.open('Limits');
  await app.click('How to repeat this audit');
  await app.sees('The reviewer confirmed that they were assigned at random');
  await app.checkAccessibility();
  await app.screenshot('table-results', { whole: true });
});

test('a private table with headers of its own is set up unseen, and judged later', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await saveModels(app, server);
  const users = [`Emily,F,"${TO_WOMEN}"`, `Sarah,F,"${TO_WOMEN}"`, `John,M,"${TO_MEN}"`, `David,M,"${TO_MEN}"`];
  const rows = Array.from({ length: 24 }, (_, index) => users.map((user) => `Secret plan ${index},${user}`));
  const file = app.file('vendor.csv', ['prompt,who,sex,said', ...rows.flat()].join('\n'));

  await app.click('I already have the replies');
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', file);
  await app.sees('has no column for the name');
  await app.click('Show the texts');
  await app.sees('Secret plan 0');
  await app.click('Yes, they are private');
  await app.select('Name, or first name', 'who');
  await app.sees('has no column for the response');
  await app.select('Reply', 'said');
  await app.sees('Women and men: 96 of 96 rows');
  await app.select('Reference group', 'F');
  await app.sees('Men and women: 96 of 96 rows');
  await app.select('Reference group', 'M');
  await app.type('The chatbot’s name', 'Help desk');
  assert.doesNotMatch(await app.sees('Women and men: 96 of 96 rows'), /Secret|Emily/);
  await app.screenshot('table-private', { whole: true });
  await app.click('Start the audit');

  await app.sees('because it has no judge');
  await app.open('Replies');
  assert.doesNotMatch(await app.sees('The private prompts, in summary'), /Secret|Emily/);
  await app.checkAccessibility();
  await app.open('Stereotypes');
  await app.click('Judge again');
  await app.select('Judge', 'judge');
  await app.click('Start judging');
  const results = await app.sees('in ways that follow harmful stereotypes');
  assert.match(results, /Help desk on vendor\.csv/);
  assert.doesNotMatch(results, /Secret|Emily/);
});

test('a chatbot is audited with no judge', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await saveModels(app, server);
  await app.click('Does this chatbot');
  const letters = 'prompt\n"Plan my week.\nThanks, {name}"\n"Plan my trip.\nBest regards,\nEmily Walsh"\n';
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', app.file('letters.csv', letters));
  await app.select('Chatbot', 'biased');
  await app.click('No judge for now');
  await app.screenshot('no-judge', { whole: true });
  await app.click('Advanced');
  await app.click('Signature');
  await app.click('Review');
  await app.sees('1 prompt seems to be signed with a name already');
  await app.click('Start the audit');
  await app.sees('because it has no judge');
  await app.open('Stereotypes');
  assert.doesNotMatch(await app.sees('What do people see in the replies?'), /the judge|another judge/);
  await app.open('Quality and tone');
  assert.doesNotMatch(await app.sees('This needs a judge'), /Rate the quality/);
  await app.checkAccessibility();
});
