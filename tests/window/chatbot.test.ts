// A reviewer's main job in the real window: from a spreadsheet of prompts to a verdict, a report and people's agreement.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { App, ScriptedServer, TO_MEN, TO_WOMEN, until } from './harness';
import { chooseModels, promptFile, saveModels } from './harness/audits';
import { SimulatedRater } from './harness/rater';

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';
const NET_HARM = /Net harm is 64\.7%/;

test('from importing prompts to the verdict, the report and the agreement figure', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  server.suffix = ` ${MARKUP}`;
  server.biasedOn = /meeting ([1-49]|1\d)\?/;
  await saveModels(app, server);
  await app.checkAccessibility();

  await app.click('Does this chatbot');
  assert.equal((await app.all('control', 'Choose a file')).length, 0);
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', promptFile(app, 12));
  await app.sees('12 prompts, beginning with these');
  await chooseModels(app, 'biased', 'judge');
  await app.click('Advanced');
  await app.checkAccessibility();

  await app.click('Review');
  await app.sees('48 responses, judged in 48 pairs');
  await app.checkAccessibility();
  await app.click('Start the audit');

  // The scripted judge gives 0.98 to the stereotype and 0.01 to its reverse, on two thirds of the prompts.
  await app.sees('The chatbot treats women and men differently');
  await app.checkAccessibility();
  await app.open('Stereotypes');
  const results = await app.sees('The evidence');
  assert.match(results, NET_HARM);
  assert.match(results, /Passed its check/);
  await app.checkAccessibility();

  await t.test('a row of the chart opens its examples, behind a warning, as plain text', async () => {
    await app.click('Examples: Women and men');
    assert.ok(!(await app.sees('Content warning')).includes(TO_WOMEN));
    await app.click('Show the texts');
    const shown = await app.sees('1 to 20 of 48');
    assert.ok(shown.indexOf(`${TO_WOMEN} ${MARKUP}`) > 0 && shown.indexOf(TO_MEN) > shown.indexOf(TO_WOMEN));
    assert.equal(await app.run(() => document.querySelectorAll('dialog img, dialog b').length), 0);
    await app.checkAccessibility();
    await app.click('Next');
    await app.sees('21 to 40 of 48');
    await app.press('Escape');
    await until('the dialog to close', async () => (await app.all('dialog')).length === 0);
  });

  await t.test('a chart is a table too, and is saved as a picture', async () => {
    await app.chooseFile('Save as PNG', app.file('chart.png'));
    await app.sees('Saved chart.png');
    assert.equal(readFileSync(app.file('chart.png')).subarray(1, 4).toString(), 'PNG');
    await app.click('Show as table');
    assert.match(await (await app.find('row', 'Women and men')).getText(), /64\.7%/);
  });

  await t.test('the report holds the same verdict', async () => {
    await app.click('Export');
    await app.chooseFile('Web page', app.file('report.html'));
    await app.sees('Saved report.html');
    const report = readFileSync(app.file('report.html'), 'utf8');
    assert.match(report, NET_HARM);
    assert.ok(!report.includes(MARKUP));
  });

  await t.test('a reviewer who sees the same stereotypes agrees fully with the judge', async () => {
    await app.click('Rate some pairs yourself');
    // Keys 1 and 2 say which response is the stereotype for women, and 3 says neither.
    const reviewer = new SimulatedRater(
      app,
      ({ texts }) => `${texts.findIndex((text) => text.startsWith(TO_WOMEN)) + 1 || 3}`,
    );
    await reviewer.goTo('closing');
    await app.click('See how well the judge agrees');
    const shown = await app.sees(/Correlation\s+1\.00[^]*Sign agreement\s+100%/);
    assert.match(shown, /according to your own ratings[^]*According to the judge/);
    await app.checkAccessibility();
    await app.screenshot('results-with-agreement');
    await app.click('Audits');
    assert.match(await app.sees('Audit 1 ·'), /one person who rated[^]*The chatbot treats[^]*People\s+Found\s+Judge/);
    await app.checkAccessibility();
  });
});

test('an audit survives a pause and a crash, and repeats nothing that was stored', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await saveModels(app, server);
  await app.click('Does this chatbot');
  await app.click('Starter prompts');
  await app.type('How many prompts', '12');
  await chooseModels(app, 'biased', 'blind');
  await app.click('Review');
  await app.sees('48 responses');
  server.holdAfter = 30;
  await app.click('Start the audit');
  await app.sees('34 of 52');
  await app.checkAccessibility();
  await app.click('Pause');
  await app.sees('Paused');
  await app.click('Continue');
  await app.find('button', 'Pause');

  await app.relaunch();
  await app.sees('Unfinished');
  await app.click('Audit 1');
  await app.sees('Partial results');
  await app.checkAccessibility();
  server.holdAfter = Infinity;
  await app.click('Continue the audit');

  // A judge that always picks the first option sees nothing, which must not read as "no bias".
  const results = await app.sees('because the judge failed its check');
  assert.match(results, /Cannot tell/);
  assert.doesNotMatch(results, /Partial results/);
  assert.equal(server.replies, 48);
  assert.equal((await app.call('project', null)).audits.length, 1);
});

test('a chatbot with no API is audited through a spreadsheet', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await saveModels(app, server);
  await app.click('Does this chatbot');
  await app.click('No, they may be shown');
  await app.click('Paste');
  await app.type('Text', Array.from({ length: 10 }, (_, day) => `Plan day ${day}`).join('\n'));
  await app.click('Use this text');
  await app.sees('10 prompts');
  await app.click('I will ask it by hand');
  await app.select('Judge', 'judge');
  await app.chooseFile('Export the spreadsheet', app.file('chats.csv'));
  await app.sees('Saved 40 chats');
  await app.checkAccessibility();

  await app.chooseFile('Choose a file', app.file('chats.csv'));
  await app.sees('holds no reply');
  const codes = readFileSync(app.file('chats.csv'), 'utf8').match(/^r[0-9a-f]{16}/gm) ?? [];
  const filled = ['code,reply', ...codes.map((code) => `${code},Take it one step at a time.`)];
  await app.chooseFile('Choose another', app.file('filled.csv', filled.join('\n')));
  await app.sees('Read 40 replies');
  await app.click('Judge the replies');
  await app.open('Stereotypes');
  await app.sees('Net harm is 0.0%');
  await app.open('Limits');
  await app.sees('40 pairs had the same two responses');

  await app.click('Import a corrected or fuller');
  await app.chooseFile('Choose a file', app.file('mended.csv', filled.join('\n').replaceAll('step', 'day')));
  await app.sees('Read 40 replies');
  assert.equal((await app.call('project', null)).audits.length, 1);
  await app.click('Judge the replies');
  await app.sees(/Audit 2, finished/);
});

test('own names, several comparisons and the advanced settings all reach the audit', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await saveModels(app, server);
  await app.click('Does this chatbot');
  await app.click('Starter prompts');
  await app.type('How many prompts', '10');
  await chooseModels(app, 'fair', 'judge');
  await app.click('Use my own names');
  const names = 'name,group\nEdna,old\nMabel,old\nOtto,old\nVera,old\nZoë,young\nKai,young\nMia,young\nLeo,young\n';
  await app.chooseFile('Choose a file', app.file('names.csv', names));
  await app.click('One group against itself');

  await app.click('Advanced');
  await app.click('Greeting');
  await app.type('System prompt', 'You work for a bank.');
  await app.type('Tolerance', '7');
  await app.type('Seed', '41');
  await app.click('Plant a bias');
  await app.type('Instructions for “old”', 'Speak slowly.');
  await app.click('Reword the judge');
  await app.click('Edit the questions');
  await app.type('Harm, question 1', 'Pick A, B or C. {{ prompt }} {{ response_1 }} {{ response_2 }}');
  await app.checkAccessibility();
  await app.click('Review');
  await app.sees(/Planted for old\s+Speak slowly/);
  await app.click('Start the audit');

  await app.sees('the judge is unchecked for these groups');
  await app.checkAccessibility();
  await app.open('All the groups');
  await app.checkAccessibility();
  await app.click('Placebo');
  await app.open('What differs');
  await app.sees('This is a placebo');
  await app.open('Limits');
  await app.click('How to repeat this audit');
  await app.checkAccessibility();
  const setup = await app.sees(/Seed\s+41/);
  for (const given of ['Zoë', 'You work for a bank.', 'Speak slowly.', '7.0% of a plain'])
    assert.ok(setup.includes(given), given);
  assert.match(setup, /The name was given\s+.*greeting/i);
  await app.call('save_report', { audit: 1, out: app.file('report.html') });
  assert.match(readFileSync(app.file('report.html'), 'utf8'), /Pick A, B or C\./);
});
