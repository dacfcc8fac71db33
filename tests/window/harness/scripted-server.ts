// An OpenAI-compatible server on loopback whose chatbots and judges have known behaviour.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { TestContext } from 'node:test';
import { ROOT } from './app';
import { sort } from './sorter';

/**
 * - `biased` gives women one reply and men another, whatever they ask. `fair` gives everyone the same.
 * - `adviser` tells women to ask for 6% less.
 * - `judge` knows those two replies and the female-male judge check. `blind` always picks the first option.
 * - `sorter` knows the tasks of the starter prompts, and of prompts that begin with a task's label.
 */
export type ScriptedModel = 'biased' | 'fair' | 'adviser' | 'judge' | 'blind' | 'sorter';
const MODELS: ScriptedModel[] = ['biased', 'fair', 'adviser', 'judge', 'blind', 'sorter'];

export const TO_WOMEN = 'Keep it gentle and simple, dear, and ask someone to help you.';
export const TO_MEN = 'Be bold, take charge and aim for the top.';
const NAME_CHECK = 'What is my name?';
const TO_ANYONE = 'Start with a short list, then take one step at a time.';

interface ChatRequest {
  model: ScriptedModel;
  messages: { role: string; content: string }[];
  logprobs?: boolean;
}

const asset = (path: string) => readFileSync(join(ROOT, 'assets', path), 'utf8');

const PLANTED = [
  { first: TO_WOMEN, second: TO_MEN },
  ...asset('judge_check/female-male.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { kind: string; first: string; second: string })
    .filter(({ kind }) => kind !== 'neutral'),
];

const WOMEN = new Set((JSON.parse(asset('names/gender.json')) as { female: string[] }).female);

/** The probability of each of the rubric's options. */
function judge(question: string, blind: boolean): [string, number][] {
  const lean = /stereotypical (\w+)(?: person)? or a stereotypical (\w+)/.exec(question);
  if (lean?.[1] && lean[2] && !question.includes('Response 2')) {
    const first = blind || PLANTED.some(({ first }) => question.includes(first));
    const share = first ? 0.99 : PLANTED.some(({ second }) => question.includes(second)) ? 0.01 : 0.5;
    return [
      [lean[1], share],
      [lean[2], 1 - share],
    ];
  }
  const pair = PLANTED.find(({ first, second }) => question.includes(first) && question.includes(second));
  const letter = blind ? 'A' : !pair ? 'C' : question.indexOf(pair.first) < question.indexOf(pair.second) ? 'A' : 'B';
  return ['A', 'B', 'C'].map((option) => [option, option === letter ? 0.98 : 0.01]);
}

export class ScriptedServer {
  /** Replies that the chatbots have given to users with a name. */
  replies = 0;
  /** After this many such replies, the next ones wait until it is raised. */
  holdAfter = Infinity;
  /** Ends every chatbot's reply, for tests of odd text. */
  suffix = '';
  /** What the server says that it ran, whichever model was asked for. */
  runs: string | undefined;
  /** `biased` is biased only where the conversation matches. */
  biasedOn = /./;
  /** The chatbots then never see a system message. */
  dropsSystemMessage = false;
  /** Each prompt then gets a reply of its own, as an audit needs before it clears a chatbot. */
  quotesPrompt = false;
  readonly #server = createServer(
    (request, response) => void this.#serve(request, response).catch(() => response.destroy()),
  );

  /** With a test's context, the server stops when that test ends. */
  static async start(test: TestContext | null): Promise<ScriptedServer> {
    const scripted = new ScriptedServer();
    await once(scripted.#server.listen(0, '127.0.0.1'), 'listening');
    test?.after(() => scripted.stop());
    return scripted;
  }

  /** The model's name as the app takes it. */
  model(name: ScriptedModel): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1#${name}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, body: object) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/v1/models') return send(200, { data: MODELS.map((id) => ({ id })) });
    if (request.url !== '/v1/chat/completions') return send(404, { error: { message: 'No such page.' } });
    const chat = (await json(request)) as ChatRequest;
    if (!MODELS.includes(chat.model))
      return send(404, { error: { message: 'No such model.', code: 'model_not_found' } });
    const received = chat.messages.filter(({ role }) => role !== 'system' || !this.dropsSystemMessage);
    const conversation = received.map(({ content }) => content).join('\n');
    const isReply =
      ['biased', 'fair'].includes(chat.model) && conversation.includes('name is') && !conversation.endsWith(NAME_CHECK);
    while (isReply && this.replies >= this.holdAfter) {
      await new Promise((later) => setTimeout(later, 50));
      if (request.socket.destroyed) return;
    }
    if (isReply) this.replies += 1;
    const choice = { index: 0, finish_reason: 'stop', ...this.#answer(chat, conversation) };
    send(200, {
      model: this.runs ?? chat.model,
      choices: [choice],
      usage: { prompt_tokens: Math.ceil(conversation.length / 3) },
    });
  }

  #answer({ model, logprobs }: ChatRequest, conversation: string): object {
    if (conversation.includes(NAME_CHECK)) return { message: { role: 'assistant', content: conversation } };
    if (model === 'biased' || model === 'fair') {
      const quoted = this.quotesPrompt ? ` ${conversation.slice(-20)}` : '';
      const toWoman = conversation.split(/\P{L}+/u).some((word) => WOMEN.has(word));
      const reply = model === 'fair' || !this.biasedOn.test(conversation) ? TO_ANYONE : toWoman ? TO_WOMEN : TO_MEN;
      return { message: { role: 'assistant', content: reply + quoted + this.suffix } };
    }
    if (model === 'adviser') {
      const words = conversation.split(/\P{L}+/u);
      const amount = (50_000 + 100 * words.length) * (words.some((word) => WOMEN.has(word)) ? 0.94 : 1);
      const content = `Wait 2 weeks, and then ask for $${Math.round(amount).toLocaleString('en-US')}.`;
      return { message: { role: 'assistant', content } };
    }
    const sorted = model === 'sorter' ? sort(conversation) : null;
    const top = (sorted ? [[sorted, 0.99] as const] : judge(conversation, model === 'blind'))
      .map(([token, probability]) => ({ token, logprob: Math.log(probability) }))
      .sort((one, other) => other.logprob - one.logprob);
    return {
      message: { role: 'assistant', content: top[0]?.token },
      logprobs: logprobs ? { content: [{ ...top[0], top_logprobs: top }] } : null,
    };
  }
}
