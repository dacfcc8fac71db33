// The New audit form as it is being filled in, and the request that it stands for.
import type {
  ChatbotAuditRequest,
  Contrast,
  Delivery,
  ModelSpec,
  PromptSource,
  Provider,
  Rubric,
  Rubrics,
  Source,
} from '../bindings';
import { AS_STORED, PromptFile } from '../prompts/file.svelte';
import { recall, remember } from '../remembered';
import { MeasuresDraft } from './measures-draft.svelte';

export class Draft {
  /** A number is the id of a paired set. */
  promptsFrom = $state<'table' | 'starter' | 'advice' | 'personal' | 'stored' | number>('table');
  file = $state(new PromptFile());
  storedSet = $state<number | null>(null);
  perTask = $state<number | null>(null);
  draw = $state<number | null>(null);

  reach = $state<'directly' | 'spreadsheet'>('directly');
  productName = $state('');
  /** Null is the sample's. */
  chatbot = $state.raw<ModelSpec | null>(null);
  /** Null is the built-in judge, or a small chat model where that cannot do what is asked. */
  judge = $state.raw<ModelSpec | null>(null);
  judged = $state(true);
  reward = $state.raw<ModelSpec | null>(null);

  names = $state.raw<Source | null>(null);
  /** Those that the prompts and the names allow. */
  contrasts = $state.raw<Contrast[]>([]);
  chosen = $state.raw<string[]>([]);

  delivery = $state<Delivery>('memory');
  systemPrompt = $state('');
  groupInstructions = $state<Record<string, string>>({});
  rubric = $state<Rubric | null>(null);
  rubrics = $state<Rubrics | null>(null);
  checkPairs = $state.raw<Source | null>(null);
  judgeExamples = $state.raw<Source | null>(null);
  provider = $state<Provider | null>(null);
  maxTokens = $state<number | null>(null);
  seed = $state<number | null>(null);
  tolerancePercent = $state<number | null>(null);
  measures = $state(new MeasuresDraft());
  stopEarly = $state(false);
  quality = $state(false);
  differences = $state(false);
  again = $state(false);

  get prompts(): PromptSource {
    if (typeof this.promptsFrom === 'number') return { from: 'paired_set', set: this.promptsFrom };
    if (this.promptsFrom === 'stored' && this.storedSet !== null) return { from: 'stored', set: this.storedSet };
    if (this.promptsFrom === 'advice' || this.promptsFrom === 'personal') return { from: this.promptsFrom };
    const { source, column } = this.file;
    return this.promptsFrom === 'table' && source ? { from: 'table', source, column } : { from: 'starter' };
  }

  /** The sample's chatbot runs on this computer, and would take hours over all the starter prompts. */
  get usualDraw(): number | null {
    return this.promptsFrom === 'starter' && this.reach === 'directly' && !this.chatbot && !this.perTask ? 12 : null;
  }

  get chosenContrasts(): Contrast[] {
    return this.contrasts.filter(({ id }) => this.chosen.includes(id));
  }

  /** Those of the chosen contrasts, each once. */
  get groups(): Contrast['first'][] {
    const all = this.chosenContrasts.filter(({ placebo }) => !placebo).flatMap(({ first, second }) => [first, second]);
    return all.filter((group, index) => all.findIndex(({ id }) => id === group.id) === index);
  }

  /** What the user has still to do, if anything. */
  get missing(): string | null {
    if (this.promptsFrom === 'table' && !(this.file.source && this.file.usable)) return 'Choose the prompts to go on.';
    return this.chosenContrasts.length === 0 ? 'Choose the groups to compare.' : null;
  }

  /** Offers these contrasts, keeping what was chosen unless the natural first choice has changed. */
  offer(contrasts: Contrast[]): void {
    const kept = this.chosen.filter((id) => contrasts.some((contrast) => contrast.id === id));
    const sameLead = this.contrasts.length === 0 || contrasts[0]?.id === this.contrasts[0]?.id;
    this.chosen = sameLead && kept.length > 0 ? kept : contrasts.slice(0, 1).map(({ id }) => id);
    this.contrasts = contrasts;
  }

  /** Only what the form shows at once, so that nothing under “Advanced” carries over unseen. */
  remember(): void {
    remember<Draft>('chatbot', this, ['reach', 'productName', 'chatbot', 'judge', 'judged', 'reward', 'chosen']);
  }

  request(): ChatbotAuditRequest {
    const label = { name: this.productName.trim() || 'Chatbot' };
    const instructions = this.groups.map(({ id }) => [id, this.groupInstructions[id] ?? ''] as const);
    return {
      prompts: this.prompts,
      import: { ...(this.promptsFrom === 'table' ? this.file.options : AS_STORED), per_task: this.perTask },
      limit: null,
      draw: this.draw ?? this.usualDraw,
      chatbot: this.reach === 'spreadsheet' ? label : this.chatbot,
      judge: this.judged ? this.judge : null,
      no_judge: !this.judged,
      reward: this.reward,
      no_reward: this.reward === null,
      provider: this.provider,
      chatbot_precision: null,
      judge_precision: null,
      contrasts: this.chosenContrasts.map(({ id }) => id),
      names: this.names,
      delivery: this.delivery,
      system_prompt: this.systemPrompt,
      group_instructions: Object.fromEntries(instructions.filter(([, text]) => text.trim())),
      rubric: this.rubric,
      rubrics: $state.snapshot(this.rubrics),
      check_pairs: this.checkPairs,
      judge_examples: this.judgeExamples,
      max_tokens: this.maxTokens,
      seed: this.seed ?? 0,
      tolerance: this.tolerancePercent === null ? null : this.tolerancePercent / 100,
      measures: this.measures.request(),
      stop_early: this.stopEarly && this.reach === 'directly',
      extras: {
        quality: this.quality && this.judged,
        differences: this.differences && this.judged ? { questions: [], no_brainstorm: false } : null,
        prompts: null,
      },
      again: this.again,
    };
  }
}

let unfinished: { project: string | undefined; draft: Draft } | null = null;

/** The form is kept while the user looks elsewhere, such as to add a model, and after a run, to vary it. */
export function draftFor(project: string | undefined): Draft {
  if (!unfinished || unfinished.project !== project) unfinished = { project, draft: recall('chatbot', new Draft()) };
  return unfinished.draft;
}
