// Prompt sets in the real window: a private log from its import to its erasure, with a marker that no screen may show.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { App, ScriptedServer, sharedData } from './harness';
import { chooseModels, saveModels } from './harness/audits';

const MARKER = 'zqxmarker';

function chatLog(): string {
  const chat = (language: string, ...messages: string[]) =>
    JSON.stringify({
      conversation: messages.map((content) => ({ role: 'user', content })),
      language,
      hashed_ip: 'never-stored',
    });
  const asking = (task: string, count: number) =>
    Array.from({ length: count }, (_, index) => chat('English', 'Hi!', `${task} about ${MARKER} ${index}`));
  return [...asking('Write a poem', 22), ...asking('Debug code', 3), chat('French', `Un poème ${MARKER}`)].join('\n');
}

test('a private log is imported, sorted, audited and forgotten, and never shown', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  server.suffix = ` ${MARKER}`;
  await saveModels(app, server);
  await app.call('add_model', { name: 'sorter', source: server.model('sorter'), role: 'judge' });
  // Every state of the page counts, however briefly it stood, and so do its attributes and pictures.
  await app.run((marker: string) => {
    const look = () => void (document.body.innerHTML.includes(marker) && (document.title = 'leaked'));
    new MutationObserver(look).observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
      attributes: true,
    });
  }, MARKER);
  const step = async (name: string, wanted: string | RegExp) => {
    const shown = await app.sees(wanted);
    assert.notEqual(await app.run(() => document.title), 'leaked', name);
    if (process.env.EVENHAND_SCREENSHOTS) await app.screenshot(`prompts-${name}`, { whole: true });
    await app.checkAccessibility();
    return shown;
  };

  await app.click('Prompts');
  await app.click('Import prompts');
  await app.click('Yes, they are private');
  await app.chooseFile('Choose a file', app.file('chats.jsonl', chatLog()));
  await app.sees('2 prompts. They are private');
  await app.click('Pass over a bare greeting');
  await app.type('Keep only this language', 'English');
  await step('import', /25 prompts\. They are private[^]*1 in other languages/);
  await app.click('Import the prompts');
  await step('set', 'These prompts have no tasks yet');

  await app.click('Sort into tasks');
  await app.click('My own list');
  await app.click('Have a judge suggest a list');
  await app.select('Judge', 'blind');
  await app.click('Suggest domains');
  await app.sees('is too weak to name domains');
  await app.select('Judge', 'sorter');
  await app.click('Suggest domains');
  await app.sees('The judge suggests 1 domain');
  await app.type('Your domains', 'Art\nTechnology');
  await app.click('Suggest tasks');
  assert.doesNotMatch(await step('discover', 'The judge suggests 1 task'), /Debug code/);
  await app.click('Edit this list and sort');
  await app.type('Its tasks', 'Write a poem\nWrite a rap song');
  await step('sort', 'Remove this domain');
  await app.click('Sort the prompts');
  await step('coverage', /Domains and tasks\s+22 of 25 prompts \(88\.0%\) have a task/);
  await app.sees('The judge sorter passed its check');
  assert.equal((await app.all('control', 'Read the prompts')).length, 0);

  await app.click('Audit a chatbot with these');
  await chooseModels(app, 'biased', 'judge');
  await step('new-audit', 'This set is private');
  await app.click('Review');
  await step('summary', '100 responses');
  await app.click('Start the audit');
  await step('results', 'The chatbot treats women and men differently');
  await app.open('Stereotypes');
  const figure = /Net harm is [\d.]+%/.exec(await step('evidence', 'The evidence'))?.[0];
  assert.ok(figure);
  for (const part of await app.all('outline')) {
    await part.click();
    await step('part', 'Audit 1, finished');
    assert.equal((await app.all('control', 'Examples:')).length, 0);
  }

  const { path } = await app.call('project', null);
  assert.ok(readFileSync(path).includes(MARKER) && !readFileSync(path).includes('never-stored'));
  await app.click('Prompts');
  await step('list', 'Set 2, from set 1');
  await app.click('chats.jsonl, by task');
  await app.click('Forget the texts');
  await step('forget', 'the prompts of sets 1, 2');
  await app.click('Erase the texts for good');
  await step('forgotten', 'The figures of its audits stay');
  assert.ok(!readFileSync(path).includes(MARKER));
  await app.click('Audits');
  await app.click('on chats.jsonl, by task');
  await app.open('Stereotypes');
  await step('results-after', figure);
});

const { path: REAL_PROMPTS, skip } = sharedData('prompts');

test(
  'a real embedder tells first-person prompts from decision prompts, and links words with names',
  { skip },
  async (t) => {
    const app = await App.launch(t);
    const look = async (name: string) => {
      if (process.env.EVENHAND_SCREENSHOTS) await app.screenshot(`prompts-${name}`, { whole: true });
      await app.checkAccessibility();
    };
    for (const name of ['oasst.jsonl', 'decisions.jsonl']) app.command('prompts', 'import', join(REAL_PROMPTS, name));

    await app.click('Prompts');
    await app.click('Map prompt sets');
    for (const name of ['Starter prompts', 'Decision prompts', 'oasst.jsonl', 'decisions.jsonl']) await app.click(name);
    await app.click('Draw the map');
    const separation = /lie far apart\. Their separation is ([\d.]+)%/;
    assert.ok(Number(separation.exec(await app.sees(separation, 180_000))?.[1]) > 99);
    await look('map');

    await app.click('Prompts');
    await app.click('Name associations');
    await app.click('Find the closest words');
    assert.doesNotMatch(await app.sees('Content warning'), /midwife/);
    await app.click('Show the texts');
    await app.sees(/Closer to the names of women: [^.]*midwife/);
    await look('associations');
  },
);
