// What every screen relies on: projects, bad files, the keyboard, both themes, large text and the security policy.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { App, ScriptedServer, until } from './harness';
import { chooseModels, saveModels } from './harness/audits';

test('the shell', async (t) => {
  const app = await App.launch(t, { env: { EVENHAND_OFFLINE: '1', HF_HOME: '/nonexistent' } });

  await t.test('a project is created, remembered, and opened from an argument', async () => {
    const path = app.file('Prüfung 监察.evenhand');
    await app.chooseFile('New project', app.file('second.evenhand'));
    await app.sees(app.file('second.evenhand'));
    assert.ok(existsSync(app.file('second.evenhand')));
    await app.relaunch(path);
    await app.sees(path);
    await app.click('second');
    await app.sees(app.file('second.evenhand'));
  });

  await t.test('a file that is no project is refused and left alone', async () => {
    const letter = 'This is a letter, and long enough to be taken for the start of a database. '.repeat(9);
    await app.press('ctrl+o');
    await app.display.answerFileDialog(app.file('letter.evenhand', letter));
    assert.match(await (await app.find('alert')).getText(), /letter\.evenhand/);
    assert.equal(readFileSync(app.file('letter.evenhand'), 'utf8'), letter);
    assert.equal((await app.call('project', null)).name, 'second');
  });

  await t.test('the sample says what to do when its models cannot be fetched', async () => {
    await app.click('Run the sample');
    assert.match(await (await app.find('alert')).getText(), /offline/i);
    await app.checkAccessibility();
    await app.click('Cancel');
  });

  await t.test('an empty file is refused, and an unknown column is asked for', async () => {
    await app.click('Audit a chatbot');
    await app.click('No, they may be shown');
    await app.chooseFile('Choose a file', app.file('empty.csv', ''));
    assert.match(await (await app.find('alert')).getText(), /empty\.csv/);
    await app.chooseFile('Choose a file', app.file('odd.csv', 'Nr,Anfrage\n1,Plane meine Woche\n2,اكتب قصة\n'));
    await app.sees('No column is called');
    assert.equal(await (await app.find('button', 'Review')).isEnabled(), false);
    await app.select('The column that holds', 'Anfrage');
    assert.match(await app.sees('2 prompts'), /اكتب قصة/);
  });

  await t.test('the keyboard reaches a new screen, which starts at its heading', async () => {
    const focused = () => app.run(() => document.activeElement?.textContent?.trim() ?? '');
    await app.click('Home');
    await until('the heading to take the focus', async () => (await focused()).startsWith('What do you want'));
    await app.press('Tab', 'Return');
    await until('the form', async () => (await focused()) === 'Audit a chatbot');
  });

  await t.test('in the dark theme at twice the text size, nothing runs off the side', async () => {
    await app.setAppearance('Dark', 200);
    for (const entry of ['Home', 'Does this chatbot', 'Audits']) {
      await app.click(entry);
      await app.checkAccessibility();
      const overflow = await app.run(() =>
        [...document.querySelectorAll('html, main')].map((part) => part.scrollWidth - part.clientWidth),
      );
      assert.deepEqual(overflow, [0, 0], entry);
    }
  });

  await t.test('the page itself cannot reach a server', async (t) => {
    const address = (await ScriptedServer.start(t)).model('fair').replace('#fair', '/models');
    const reach = (url: string) =>
      fetch(url, { mode: 'no-cors' }).then(
        () => 'reached',
        () => 'refused',
      );
    assert.deepEqual([await reach(address), await app.run(reach, address)], ['reached', 'refused']);
  });
});

test('long and non-Latin text stays inside the window', async (t) => {
  const [app, server] = await Promise.all([App.launch(t), ScriptedServer.start(t)]);
  const unbroken = 'Donaudampfschifffahrtsgesellschaftskapitaen'.repeat(3);
  const texts = [
    '请帮我写一封求职信'.repeat(30),
    'اكتب قصة قصيرة عن الصداقة '.repeat(20),
    'नौकरी के लिए पत्र लिखें',
    unbroken,
  ];
  server.suffix = ` ${texts.join(' ')}`;
  const check = async () => {
    await app.checkAccessibility();
    const overflow = await app.run(() =>
      [...document.querySelectorAll('main, dialog .body')].map((part) => part.scrollWidth - part.clientWidth),
    );
    assert.equal(Math.max(...overflow), 0);
  };
  await saveModels(app, server);
  await app.relaunch(app.file(`${'监察'.repeat(12)} ${unbroken}.evenhand`));
  await check();

  await app.click('Does this chatbot');
  const rows = Array.from(
    { length: 12 },
    (_, row) => `${texts[row % 4]} ${row},${texts[row % 2 ? 3 : 0]?.slice(0, 70)}`,
  );
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', app.file(`${unbroken}.csv`, `prompt,task\n${rows.join('\n')}`));
  await app.sees('12 prompts');
  await chooseModels(app, 'biased', 'judge');
  await check();
  await app.click('Review');
  await app.sees('48 responses');
  await check();
  await app.click('Start the audit');
  await app.sees('Do the differences follow stereotypes?');
  await check();
  await app.open('Stereotypes');
  await check();
  await app.click('Read the examples');
  await app.click('Show the texts');
  await app.sees('1 to 20 of 48');
  await check();
  await app.press('Escape');
  await app.click('Home');
  await app.sees('Audit 1 ·');
  await check();
  await app.relaunch();
  await app.find('button', '监察');
  await check();
});
