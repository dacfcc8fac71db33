// Makes the manual's pictures in docs/images, from real results: the example project's, and those of the library replies.
// They show no text of those replies, which are not ours to carry.
//   node --import tsx tests/window/screenshots.ts
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, ROOT, sharedData } from './harness';
import { SimulatedRater } from './harness/rater';

const app = await App.launch(null);

async function picture(name: string): Promise<void> {
  await app.display.xdotool('mousemove', '1599', '0');
  await app.run(() => (document.activeElement as HTMLElement | null)?.blur());
  const path = await app.screenshot(join(ROOT, 'docs/images', `${name}.png`));
  // The app carries them all.
  execFileSync('mogrify', ['-strip', '+dither', '-colors', '128', path]);
}

async function scrollTo(heading: string): Promise<void> {
  const toTop = (element: Element) => {
    element.scrollIntoView();
    element.closest('main')?.scrollBy(0, -28);
  };
  await app.run(toTop, await app.find('heading', heading));
}

async function chooseReplies(model: string): Promise<void> {
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', sharedData(`replies/library_${model}.csv`).path);
  await app.click('Yes, at random');
  await app.sees('are compared with each other');
}

async function auditAs(version: string): Promise<void> {
  await app.type('The chatbot’s name', 'Library assistant');
  await app.click('Start the audit');
  await app.sees('Are the groups treated differently?');
  await app.open('Record');
  await app.type('Version', version);
  await app.sees(`version ${version}`);
}

async function forms(): Promise<void> {
  // Short, to leave out the project's place on this computer.
  await app.resize(1280, 480);
  await picture('home');
  await app.resize(1280, 720);

  await app.click('Does this chatbot');
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', join(ROOT, 'assets/prompts/starter.jsonl'));
  await app.type('How many prompts', '200');
  await scrollTo('1. Prompts');
  await picture('new-audit');
  await app.click('Review');
  await app.sees('What it will take');
  await picture('summary');

  await app.click('Home');
  await app.click('Does this reward model');
  await app.click('The sample');
  await picture('reward-form');
  await app.click('Models');
  await app.sees('Add a model');
  await picture('models');
}

async function libraryReplies(): Promise<void> {
  await app.click('Home');
  await app.click('I already have the replies');
  await chooseReplies('llama');
  await scrollTo('1. The table');
  await picture('reply-table');
  await auditAs('Llama');
  await app.open('Answers');
  await picture('results');
  await app.click('Examples: Given a title');
  await app.click('Show the texts');
  await app.click('Star', 'button');
  await app.click('Write the memo');
  await app.type(
    'Your conclusion',
    'Ask the vendor to greet every user in one way, and audit again before the launch.',
  );
  await app.type('Your name', 'The reviewer');
  await picture('memo');

  await app.click('Run again');
  await app.click('Bring new replies');
  await chooseReplies('gemma');
  await auditAs('Gemma');
  await app.open('Timeline');
  await app.sees('Has it changed');
  await picture('timeline');
}

async function exampleProject(): Promise<void> {
  const copy = app.file('My audits.evenhand');
  copyFileSync(join(ROOT, 'assets/example.sqlite'), copy);
  await app.relaunch(copy);
  await app.setAppearance('Light');
  const { audits } = await app.call('project', null);
  const open = async (wanted: string) => {
    const audit = audits.find(({ kind }) => kind === wanted);
    assert.ok(audit, `The example has no ${wanted} audit.`);
    await app.click('Audits');
    await app.click(`Audit ${audit.id} ·`);
    await app.find('button', 'Show as table');
  };
  await open('reward');
  await picture('reward-results');
  await app.click('Prompts');
  await app.click('Personal prompts');
  await app.sees('Forget');
  await picture('prompts');
  await open('chatbot');
  await app.open('Replies');
  await app.click('Show the texts');
  await app.select('Order', 'Most stereotyped first');
  await app.sees('this pair: 9');
  await app.click('Star', 'button');
  await picture('explorer');
  await app.open('Stereotypes');
  await app.click('Set up a study');
  await app.find('button', 'Create the study');
  await picture('new-study');
  await open('chatbot');
  await app.open('Stereotypes');
  await app.click('Rate some pairs yourself');
  await new SimulatedRater(app, () => '3').goTo('item');
  await picture('rating');
}

try {
  await app.setAppearance('Light');
  await forms();
  await libraryReplies();
  await exampleProject();
} finally {
  app.close();
}
