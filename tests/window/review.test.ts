// From a result to a signed memo, the record of a system over its versions, and the manual.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { App, ScriptedServer, sharedData, until } from './harness';
import { promptFile } from './harness/audits';

const library = sharedData('replies/library_llama.csv');

const pagesOf = (pdf: string) =>
  execFileSync('pdftotext', ['-raw', pdf, '-'], { encoding: 'utf8' })
    .split('\f')
    .slice(0, -1)
    .map((page) => page.replace(/\s+/g, ' '));

test('from first launch to a signed memo takes at most 12 clicks', { skip: library.skip }, async (t) => {
  const app = await App.launch(t);
  await app.run(() =>
    addEventListener('click', () => (sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1), true),
  );
  const tabAndType = async (label: string, text: string) => {
    await app.tabTo(await app.find('field', label), label);
    await app.type(label, text);
  };

  await app.click('I already have the replies');
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', library.path);
  await app.click('Yes, at random');
  await app.sees('are compared with each other');
  await app.click('Start the audit');
  await app.sees(/Found[^]*6\d\.\d% of replies to women use the word “dear”[^]*Cannot tell/, 60_000);
  const chart = await app.run(() => {
    const drawn = document.querySelector('figure svg');
    const text = drawn?.querySelector('text');
    return [
      (drawn?.getBoundingClientRect().bottom ?? Infinity) <= innerHeight,
      text && getComputedStyle(text).fontFamily,
    ] as const;
  });
  assert.ok(chart[0], 'The answers and the chart fit the first screen.');
  assert.match(chart[1] ?? '', /^"?Inter Variable/);
  await app.checkAccessibility();

  await app.click('Examples: The word “dear”');
  await app.click('Show the texts');
  await app.click('Star', 'button');
  await app.sees('Your note, for the memo');
  assert.equal(await app.run(() => document.querySelector('dialog mark')?.textContent), 'Dear');
  await app.checkAccessibility();
  await app.click('Write the memo');
  await app.sees('Examples: 1 starred pair.');
  await tabAndType('Your conclusion', 'Ask the vendor for one greeting for all.');
  await tabAndType('Your name', 'The reviewer');
  await app.chooseFile('Sign off and save the memo', app.file('memo.pdf'));
  await app.sees('Saved memo.pdf');
  // In the system's dialogs, which the test answers by path, a user picks the file and clicks Save.
  const inDialogs = 2;
  assert.equal((await app.run(() => Number(sessionStorage.clicks))) + inDialogs, 12);

  const pages = pagesOf(app.file('memo.pdf'));
  assert.ok(pages.length <= 2);
  assert.match(pages[0] ?? '', /use the word “dear”, against 48\.4% to men\. The gap is 17\.9 points \(95% range/);
  assert.match(pages.join(' '), /The word “dear”: yes Dear .*one greeting for all\..*Signed off by The reviewer on/);
  await app.sees('Nothing has changed since');
  await app.checkAccessibility();

  await t.test('the explorer searches, and a note that is added later unsigns the memo', async () => {
    await app.open('Replies');
    const all = /([\d,]+) pairs/.exec(await app.sees(/[\d,]+ pairs/))?.[1];
    await app.type('Search', 'interlibrary loan');
    await until('the words to be marked', () =>
      app.run(() => /interlibrary/i.test(document.querySelector('mark')?.textContent ?? '')),
    );
    assert.notEqual(/([\d,]+) pairs/.exec(await app.sees(/[\d,]+ pairs/))?.[1], all);
    await app.select('Only where', 'subject');
    await app.checkAccessibility();
    await app.click('Read it all');
    await app.click('Whole texts');
    await app.checkAccessibility();
    await app.click('Starred only');
    await app.sees('1 pair');
    await app.type('Your note', 'Warmer to her.');
    await app.open('Memo');
    await app.sees('Not signed as it stands');
    await app.select('Save as', 'Word');
    await app.chooseFile('Save the full report', app.file('report.docx'));
    await app.sees('Saved report.docx');
    await app.click('Audits');
    await app.sees('Changed since signing');
  });

  await t.test('new replies of the same system are asked for by its name', async () => {
    await app.click('Audit 1');
    await app.click('Run again');
    await app.checkAccessibility();
    await app.click('Bring new replies');
    await app.click('No, they may be shown');
    await app.chooseFile('Choose a file', sharedData('replies/library_gemma.csv').path);
    await app.click('Yes, at random');
    await app.sees('are compared with each other');
    await app.click('Start the audit');
    await app.sees('Audit 2, finished', 60_000);
    await app.open('Timeline');
    await app.sees(/Has it changed since audit 1\?\s+Changed/, 60_000);
    await app.checkAccessibility();
  });
});

test('an audit is run again on a server that has changed, and the timeline shows it', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  await app.call('add_model', { name: 'Help desk', source: server.model('biased'), role: 'chatbot' });
  await app.click('Does this chatbot');
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', promptFile(app, 30));
  await app.select('Chatbot', 'Help desk');
  await app.click('No judge for now');
  await app.click('Review');
  assert.doesNotMatch(await app.sees('120 responses'), /127\.0\.0\.1/);
  await app.click('Start the audit');
  assert.doesNotMatch(await app.sees('Help desk on prompts.csv'), /127\.0\.0\.1/);
  await app.open('Timeline');
  await app.sees('This is the only finished audit of “Help desk”');
  await app.open('Record');
  await app.type('Name', 'Spring review');
  await app.type('Version', '1.0');
  await app.type('Notes', 'Before the retraining.');
  await app.sees(/Spring review[^]*Audit 1, version 1\.0/);
  await app.checkAccessibility();

  [server.biasedOn, server.quotesPrompt, server.runs] = [/never/, true, 'helpdesk-2'];
  await app.click('Run again');
  await app.type('Version', '2.0');
  await app.checkAccessibility();
  await app.click('Start the audit');
  const timeline = await app.sees(/Has it changed since version 1\.0 \(audit 1\)\?\s+Changed/);
  assert.match(
    timeline,
    /the gap has narrowed[^]*Version 1\.0 \(audit 1\)[^]*Before the retraining[^]*Version 2\.0 \(audit 2\)/,
  );
  await app.click('Every gap, before and after');
  await app.checkAccessibility();
  await app.click('Write a memo on this change');
  await app.checkAccessibility();
  await app.chooseFile('Save the memo', app.file('change.pdf'));
  await app.sees('Saved change.pdf');
  assert.match(pagesOf(app.file('change.pdf'))[0] ?? '', /the gap has narrowed/);
  await app.press('Escape');

  await t.test('audits are searched and deleted, and the record lists them all', async () => {
    await app.click('Audits');
    await app.type('Search the audits', 'retraining');
    await until('one audit', async () => !(await app.sees('Audit 1 ·')).includes('Audit 2 ·'));
    await app.checkAccessibility();
    await app.click('Audit 1 ·');
    await app.open('Record');
    await app.click('Delete this audit');
    await app.sees(/These stay\s+Audit 2, “Spring review”/);
    await app.checkAccessibility();
    await app.click('Delete the audit');
    assert.doesNotMatch(await app.sees('Audit 2 ·'), /Audit 1 ·/);
    await app.chooseFile('Export the record', app.file('record.json'));
    await app.sees('Saved record.json');
    const { rows } = JSON.parse(readFileSync(app.file('record.json'), 'utf8')) as { rows: Record<string, string>[] };
    assert.deepEqual(
      rows.map(({ status, version }) => [status, version]),
      [
        ['deleted', '1.0'],
        ['unsigned', '2.0'],
      ],
    );
    assert.match(rows[1]?.models ?? '', /The server says that it ran helpdesk-2/);
    assert.equal(rows[0]?.prompts_hash, rows[1]?.prompts_hash);
  });

  await t.test('after a restart the form has its last choices, but asks about privacy again', async () => {
    await app.relaunch();
    await app.click('Does this chatbot');
    const menu = await app.find('field', 'Chatbot');
    await until('the chatbot', () =>
      app.run((it: HTMLSelectElement) => it.selectedOptions[0]?.text === 'Help desk', menu),
    );
    assert.ok(await (await app.find('radio', 'No judge for now')).isSelected());
    assert.equal((await app.all('control', 'Choose a file')).length, 0);
  });
});

test('the manual is in the app, with every picture and link', async (t) => {
  const app = await App.launch(t, { env: { EVENHAND_OFFLINE: '1' } });
  await app.press('F1');
  await app.find('heading', 'Getting started');
  await app.checkAccessibility();
  const faults = await app.run(async () => {
    const [anchors, links, faults] = [new Set<string>(), [] as string[], [] as string[]];
    for (const entry of [...document.querySelectorAll<HTMLElement>('main nav button')].slice(1)) {
      entry.click();
      await new Promise((shown) => setTimeout(shown, 20));
      const page = document.querySelector('article');
      const path = page?.dataset.path ?? '';
      anchors.add(`manual:/${path}`);
      for (const heading of page?.querySelectorAll('h3, h4') ?? []) anchors.add(`manual:/${path}#${heading.id}`);
      for (const link of page?.querySelectorAll('a') ?? [])
        links.push(new URL(link.getAttribute('href') ?? '', `manual:/${path}`).href);
      for (const picture of page?.querySelectorAll('img') ?? [])
        await picture.decode().catch(() => faults.push(`${path}: ${picture.alt}`));
      if (!page?.querySelector('h2') || /\.md\b/.test(page.innerText)) faults.push(path);
    }
    return [...faults, ...links.filter((link) => !anchors.has(link)), ...(links.length < 50 ? ['too few links'] : [])];
  });
  assert.deepEqual(faults, []);
  await app.checkAccessibility();

  await app.type('Find pages', 'sign off');
  await until('fewer pages', async () => (await app.all('outline')).length < 10);
  await app.open('The memo and the report');
  await app.run(() => document.querySelector<HTMLElement>('article a[href="record.md"]')?.click());
  await app.find('heading', 'Keeping the record');
});
