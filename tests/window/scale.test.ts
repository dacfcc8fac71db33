// Past one machine: a model on several servers, and one that answers through batch files.
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { App, ScriptedServer } from './harness';
import { promptFile } from './harness/audits';

/** What a batch service does: each request's answer, under the request's id. */
async function runBatch(requests: string, address: string): Promise<string> {
  let results = '';
  for (const line of readFileSync(requests, 'utf8').trim().split('\n')) {
    const { custom_id, url, body } = JSON.parse(line) as { custom_id: string; url: string; body: object };
    const answer = await fetch(new URL(url, address), { method: 'POST', body: JSON.stringify(body) });
    const response = { status_code: answer.status, body: (await answer.json()) as object };
    results += `${JSON.stringify({ custom_id, response, error: null })}\n`;
  }
  return results;
}

test('a chatbot in batch files is judged on two servers, of which one stops', async (t) => {
  const [app, one, two] = await Promise.all([App.launch(t), ScriptedServer.start(t), ScriptedServer.start(t)]);
  const address = (server: ScriptedServer) => server.model('judge').replace('#judge', '');
  await app.click('Models');
  await app.click('Add a model');
  await app.click('On a server');
  await app.type('Address', address(one));
  await app.type('Model on the server', 'judge');
  await app.click('Share the work among several servers');
  await app.type('Other servers with the same model', address(two));
  await app.select('Use it as', 'Judge');
  await app.click('Advanced');
  await app.type('Your name for it', 'Our farm');
  await app.checkAccessibility();
  await app.screenshot('models-add-replicas');
  await app.click('Check and add');
  await app.sees('On 2 servers');

  await app.click('Add a model');
  await app.click('By batch files');
  await app.type("The model's name there", 'biased');
  await app.checkAccessibility();
  await app.screenshot('models-add-batch');
  await app.click('Check and add');
  await app.sees('Through batch files');
  await app.screenshot('models-replicas-and-batch');

  await app.click('Home');
  await app.click('Does this chatbot');
  await app.click('No, they may be shown');
  await app.chooseFile('Choose a file', promptFile(app, 12));
  await app.sees('12 prompts, beginning with these');
  await app.select('Chatbot', 'batch:openai#biased');
  await app.select('Judge', 'Our farm');
  await app.click('Review');
  await app.click('Start the audit');

  await app.sees('Bring back the results');
  one.stop();
  const requests = app.file('requests.jsonl');
  await app.chooseFile('Export the requests', requests);
  await app.sees('wrote 52 requests');
  await app.type('Most tokens in one file', '1');
  await app.chooseFile('Export the requests', app.file('split.jsonl'));
  await app.sees('52 numbered files');
  await app.chooseFile('Import the results', requests);
  await app.sees('not the file of requests');
  await app.chooseFile('Import the results', app.file('results.jsonl', await runBatch(requests, address(two))));
  await app.sees('Stored 52 answers from biased');
  await app.checkAccessibility();
  await app.screenshot('batch-exchange');
  await app.click('Continue the audit');
  await app.open('Stereotypes');
  await app.sees('Net harm is 97.0%');
  await app.open('Limits');
  await app.click('How to repeat this audit');
  await app.sees(/Judge\s+Our farm, at http/);
});
