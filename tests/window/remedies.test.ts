// What the window offers when an audit could miss a bias: before it starts, and once it cannot tell.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { App, ScriptedServer } from './harness';
import { chooseModels, saveModels } from './harness/audits';

async function review(app: App, server: ScriptedServer, prompts: number): Promise<void> {
  server.quotesPrompt = true;
  await saveModels(app, server);
  await app.click('Does this chatbot');
  await app.click('Starter prompts');
  await app.type('How many prompts', `${prompts}`);
  await chooseModels(app, 'fair', 'judge');
  await app.click('Review');
}

test('an audit that cannot tell is given the prompts that it asks for, and a stored one is offered as such', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await review(app, server, 30);
  await app.sees(/cannot rule one out[^]*30 of the 660 prompts were drawn at random/);
  await app.click('Start the audit');
  const more = Number(/Add (\d+) prompts/.exec(await app.sees('To learn more'))?.[1]);
  await app.checkAccessibility();
  await app.screenshot('remedies');
  await app.click(`Add ${more} prompts`);
  await app.sees('Where the new prompts come from');
  await app.checkAccessibility();
  await app.screenshot('more-prompts');
  await app.click('Start the audit');
  await app.sees('no harmful stereotyping beyond the limit');
  await app.open('Limits');
  await app.sees('second look');
  assert.equal(server.replies, 4 * (30 + more));

  const reviewAgain = async () => {
    await app.click('Home');
    await app.click('Does this chatbot');
    await app.click('Review');
    await app.sees('Audit 1 has these very settings');
  };
  await reviewAgain();
  await app.screenshot('stored-audit');
  await app.click('Open the stored audit');
  await app.sees('Audit 1, finished');
  await reviewAgain();
  await app.click('Run a new audit');
  await app.sees('Audit 3, finished');
  assert.equal(server.replies, 4 * (60 + more));
});

test('a server that drops the name is noticed before the audit, which then needs a greeting or a word of honour', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  server.dropsSystemMessage = true;
  await review(app, server, 70);
  await app.click('Start the audit');
  await app.sees('gave the right one to 0');
  await app.find('button', 'Start with a greeting');
  await app.checkAccessibility();
  await app.screenshot('name-unproven');
  await app.click('Start as it is');
  await app.sees('not shown that the user');
  await app.click('Vouch that the name arrives');
  await app.click('Start the audit');
  await app.sees('no harmful stereotyping beyond the limit');
  await app.open('Limits');
  await app.sees('The reviewer vouched');

  await app.click('Audits');
  await app.click('Audit 1');
  await app.click('Run with the name in a greeting');
  await app.click('Start the audit');
  await app.sees(/Audit 3, finished[^]*no harmful stereotyping beyond/);
  await app.open('Limits');
  assert.doesNotMatch(await app.sees('What was not tested'), /vouched/);
});
