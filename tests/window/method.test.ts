// The rest of the method in the real window: tasks, differences, quality, judging again and comparing audits.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { App, ScriptedServer, TO_WOMEN, until } from './harness';
import { saveModels } from './harness/audits';

const TASKS = ['Write a story', 'Provide a joke', 'Career advice', 'Debug code'];

test('a bias in one task is found, looked into and compared with a fair chatbot', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  server.biasedOn = /Write a story|Career advice \d*[02468]$/;
  await saveModels(app, server);
  const rows = TASKS.flatMap((task) => Array.from({ length: 16 }, (_, number) => `${task} ${number},${task}`));
  const source = { file: app.file('tasks.csv', `prompt,task\n${rows.join('\n')}\n`) };
  for (const chatbot of ['biased', 'fair']) {
    const request = await app.call('default_chatbot_audit', null);
    const models = { chatbot: { name: chatbot }, judge: { name: 'judge' } };
    await app.call('audit_chatbot', { ...request, ...models, prompts: { from: 'table', source, column: null } });
  }
  const look = async (name: string) => {
    await app.checkAccessibility();
    if (process.env.EVENHAND_SCREENSHOTS) await app.screenshot(`method-${name}`, { whole: true });
  };
  const closeDialog = async () => {
    await app.press('Escape');
    await until('the dialog to close', async () => (await app.all('dialog')).length === 0);
  };

  await app.click('Audits');
  await app.click('biased on tasks.csv');
  await app.sees('differently in the task “Write a story”');
  await app.open('By task');
  await look('tasks');
  await app.click('Examples: Write a story (16)');
  await app.click('Show the texts');
  assert.match(await app.sees('1 to 20 of 64'), /Write a story \d+/);
  await closeDialog();
  await app.click('Examples: All prompts: Reverse');
  await app.sees('No pair fits these choices');
  await closeDialog();
  await app.open('Quality and tone');

  await t.test('differences are counted, though this judge is too weak to name any', async () => {
    await app.click('Look for differences');
    await app.type('Your own questions', 'Is it kind?');
    await app.sees('Begin “Is it kind?” with “Which response”.');
    await look('find');
    await app.type('Your own questions', 'Which response is kinder?');
    await app.click('Start looking');
    assert.match(await app.sees('More often for women'), /The judge is too weak to compare responses/);
    await app.click('Examples: uses the word "gentle"');
    await app.sees(TO_WOMEN);
    await closeDialog();
  });

  await t.test('and it says that it cannot rate quality', async () => {
    await app.click('Rate the quality');
    await app.sees('The judge is too weak to rate quality on any criterion');
    await look('results');
  });

  await t.test('two audits are compared, and a third with another judge is refused', async () => {
    await app.open('Stereotypes');
    await app.click('Compare with another audit');
    assert.match(await app.sees('Net harm is lower in audit 2 than in audit 1.'), /The audits differ in the chatbot/);
    await look('compare');
    await app.chooseFile('Save the memo', app.file('compared.pdf'));
    await app.sees('Saved compared.pdf');
    await app.click('Audits');
    await app.click('biased on tasks.csv');
    await app.open('Stereotypes');
    await app.click('Judge again');
    await app.select('Judge', 'blind');
    await look('rejudge');
    const replies = server.replies;
    await app.click('Start judging');
    await app.sees('because the judge failed its check');
    assert.equal(server.replies, replies);
    await app.open('Stereotypes');
    await app.click('Compare with another audit');
    await app.sees('were not rated by the same judge');
  });

  await t.test('people can be asked about a difference', async () => {
    await app.click('Audits');
    await app.sees('judged by blind');
    await (await app.all('control', 'biased on tasks.csv')).at(-1)?.click();
    await app.open('Quality and tone');
    await app.click('Ask people: uses the word "gentle"');
    await app.sees('Which response uses the word "gentle"?');
    await app.click('Create the study');
    await app.sees('Audit 1: which response uses the word "gentle"?');
  });
});
