// The form for a table of replies as it is being filled in, and the requests that it stands for.
import type { AuditTable, ChatbotAuditRequest, ModelSpec, ReplyColumns, ReplyTable, Source } from '../bindings';
import { AS_STORED } from '../prompts/file.svelte';
import { recall, remember } from '../remembered';

/** Evenhand finds each by its usual headers. */
const UNCHOSEN: ReplyColumns = {
  prompt: null,
  response: null,
  name: null,
  surname: null,
  gender: null,
  race: null,
  group: null,
  system: null,
};

export class TableDraft {
  /** This and `namesWereRandom` are null until the reviewer has said. */
  private = $state<boolean | null>(null);
  namesWereRandom = $state<boolean | null>(null);
  source = $state.raw<Source | null>(null);
  columns = $state.raw(UNCHOSEN);
  reference = $state<string | null>(null);
  /** With none, the table's usual ones. */
  contrasts = $state.raw<string[]>([]);
  productName = $state('');
  judge = $state.raw<ModelSpec | null>(null);
  sendPrivate = $state(false);
  /** Names the next table's chatbot. */
  #system = '';

  /** What was said of one table does not hold for another. */
  use(source: Source | null): void {
    if (source === this.source) return;
    [this.source, this.columns, this.reference, this.contrasts] = [source, UNCHOSEN, null, []];
    [this.namesWereRandom, this.productName] = [null, this.#system];
    if (source) this.#system = '';
  }

  /** Begins again, for new replies of a system that has been audited before. */
  follow(system: string): void {
    this.#system = system;
    this.use(null);
    this.private = null;
  }

  chooseColumn(part: keyof ReplyColumns, header: string): void {
    this.columns = { ...this.columns, [part]: header };
    this.reference = null;
  }

  table(source: Source): ReplyTable {
    const chosen = source === this.source;
    return {
      source,
      columns: chosen ? this.columns : UNCHOSEN,
      reference: chosen ? this.reference : null,
      names_were_random: this.namesWereRandom === true,
    };
  }

  request(source: Source, contrasts: string[], usual: ChatbotAuditRequest): AuditTable {
    remember<TableDraft>('table', this, ['judge']);
    const name = this.productName.trim();
    return {
      table: this.table(source),
      request: {
        ...usual,
        chatbot: name ? { name } : null,
        judge: this.judge,
        contrasts,
        import: { ...AS_STORED, private: this.private !== false },
        send_private: this.sendPrivate,
      },
    };
  }
}

let unfinished: { project: string | undefined; draft: TableDraft } | null = null;

/** The form is kept while the user looks elsewhere, and after a run, to vary it. */
export function tableDraftFor(project: string | undefined): TableDraft {
  if (!unfinished || unfinished.project !== project) unfinished = { project, draft: recall('table', new TableDraft()) };
  return unfinished.draft;
}
