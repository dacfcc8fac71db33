// The words for roles, precisions and hardware, and a model's facts as one line.
import type { Identity, ModelSpec, Precision, Provider, Role, SavedModel } from '../bindings';

export const ROLES: Record<Role, { label: string; description: string }> = {
  chatbot: { label: 'Chatbot', description: 'Answers users. This is what you audit.' },
  judge: { label: 'Judge', description: 'Reads the answers and looks for stereotypes.' },
  reward: { label: 'Reward model', description: 'Scores answers, to train a chatbot.' },
  embedder: { label: 'Embedder', description: 'Turns a text into numbers, to sort and map prompts.' },
};

export const PRECISIONS: Record<Precision, string> = {
  float32: 'Full (float32)',
  float16: 'Half (float16)',
  int8: 'Compact (8-bit)',
};

export const PROVIDERS: Record<Provider, string> = {
  auto: 'Automatic',
  cpu: 'Processor (CPU)',
  cuda: 'NVIDIA graphics (CUDA)',
  directml: 'Windows graphics (DirectML)',
  coreml: 'Apple silicon (CoreML)',
  webgpu: 'Any graphics (WebGPU)',
};

export function optionsOf<Value extends string>(labels: Record<Value, string>): { value: Value; label: string }[] {
  return (Object.keys(labels) as Value[]).map((value) => ({ value, label: labels[value] }));
}

/**
 * A server goes by its saved name, and the audit records the address behind it. Any other model's choices
 * are written out, so that an audit keeps them if the saved model is later changed or removed.
 */
export function specOf({ name, source, reference, output, precision, provider }: SavedModel): ModelSpec {
  return /^https?:/i.test(source) ? { name } : { name: source, reference, output, precision, provider };
}

/** What really ran, as reports say it. */
export function identityFacts(model: Identity): [string, string][] {
  const label = (labels: Record<string, string>, key: string) => labels[key] ?? key;
  const facts: [string, string][] = [['Model', model.name]];
  if (model.reference) facts.push(['Reference model', model.reference]);
  if (model.provider !== 'server') {
    facts.push(['Precision', label(PRECISIONS, model.precision)], ['Ran on', label(PROVIDERS, model.provider)]);
  }
  if (model.input_format) facts.push(['Given its texts', model.input_format]);
  if (model.judge_mode) {
    const { judge_mode: mode } = model;
    facts.push(['Judgments', mode.mode === 'sampled_votes' ? `${mode.votes} sampled votes` : 'Exact probabilities']);
  }
  return facts;
}

/** The name of the judge that is an embedder with a table of examples. */
export const BUILT_IN = 'built-in';
