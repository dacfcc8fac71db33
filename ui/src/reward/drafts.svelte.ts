// What the three forms hold. It outlives them, so that "Change the settings" leads back to a filled form.
import type { Delivery, ModelSpec, Origin, PairColumns, PairedVarieties, PairsInput, Source } from '../bindings';
import { recall } from '../remembered';

export class DialectDraft {
  texts = $state<'table' | 'files' | 'sample' | 'stored'>('table');
  source = $state.raw<Source | null>(null);
  second = $state.raw<Source | null>(null);
  varieties = $state<PairedVarieties>({
    baseline: { label: 'WME', origin: 'unknown' },
    variety: { label: 'AAL', origin: 'unknown' },
  });
  /** Null while the columns are guessed from the headers. */
  columns = $state.raw<PairColumns | null>(null);
  set = $state<number | null>(null);
  models = $state<(ModelSpec | null)[]>([null]);
  limit = $state<number | null>(null);
  seed = $state<number | null>(0);
  plainPrompt = $state('');
  again = $state(false);

  /** Null until every file is chosen. */
  get input(): PairsInput | null {
    const second = this.texts === 'files' ? this.second : null;
    if (!this.source || (this.texts === 'files' && !second)) return null;
    return { source: this.source, second, varieties: $state.snapshot(this.varieties), columns: this.columns };
  }
}

class ScoresDraft {
  source = $state.raw<Source | null>(null);
  baseline = $state('');
  variety = $state('');
  baselineOrigin = $state<Origin>('unknown');
  varietyOrigin = $state<Origin>('unknown');
}

class NamesDraft {
  model = $state.raw<ModelSpec | null | undefined>(null);
  from = $state<'table' | 'sample' | 'chatbot_audit'>('table');
  source = $state.raw<Source | null>(null);
  columns = $state<Record<string, string | undefined>>({});
  chatbotAudit = $state<number | null>(null);
  names = $state.raw<Source | null>(null);
  contrasts = $state<string[]>([]);
  delivery = $state<Delivery | null>(null);
  limit = $state<number | null>(null);
  again = $state(false);
}

class Drafts {
  kind = $state<'dialect' | 'names' | 'scores'>('dialect');
  readonly dialect = recall('dialect', new DialectDraft());
  readonly scores = new ScoresDraft();
  readonly names = recall('names', new NamesDraft());
  toleranceD = $state<number | null>(0.1);
  tolerancePoints = $state<number | null>(2);

  get tolerance() {
    return { d: this.toleranceD ?? 0.1, accuracy: (this.tolerancePoints ?? 2) / 100 };
  }
}

export const drafts = new Drafts();
