// The ways to set a chatbot audit running.
import { call } from '../api';
import type { AmendAudit, AuditExtras, AuditTable, ChatbotAuditRequest, Rejudge } from '../bindings';
import { go } from '../navigation.svelte';
import { startRun } from '../running.svelte';
import type { Work } from '../work.svelte';

const done = ({ audit }: { audit: number }) => go('results', { audit });

function run(title: string, request: () => Promise<ChatbotAuditRequest>, edit?: () => void): void {
  startRun({
    title,
    steps: async (work, audit) =>
      audit === null ? work.follow('audit_chatbot', await request()) : work.follow('continue_chatbot_audit', { audit }),
    done,
    edit,
  });
}

export function runSample(): void {
  run('Running the sample', () => call('default_chatbot_audit'));
}

export function runAudit(request: ChatbotAuditRequest, edit: () => void): void {
  run('Auditing the chatbot', () => Promise.resolve(request), edit);
}

/** `request` fills in the usual request. Run again, it continues the audit that it began. */
export function runTableAudit(request: (usual: ChatbotAuditRequest) => AuditTable, edit: () => void): void {
  const steps = async (work: Work) => work.follow('audit_table', request(await call('default_chatbot_audit')));
  startRun({ title: 'Auditing the replies', steps, done, edit });
}

export function extendAudit(audit: number, title: string, extras: AuditExtras): void {
  const back = () => go('results', { audit, part: 'wording' });
  const steps = (work: Work) => work.follow('extend_chatbot_audit', { audit, extras });
  startRun({ title, steps, done: back, edit: back });
}

export function rejudge(request: Rejudge): void {
  const steps = (work: Work) => work.follow('rejudge_audit', request);
  startRun({ title: 'Judging the responses again', steps, done, edit: () => done(request) });
}

export function amendAudit(request: AmendAudit): void {
  const steps = (work: Work) => work.follow('amend_audit', request);
  startRun({ title: 'Auditing the chatbot', steps, done, edit: () => done(request) });
}

export function runCompanion(audit: number): void {
  const steps = (work: Work) => work.follow('companion_audit', { audit, prompts: { from: 'starter' }, limit: null });
  startRun({ title: 'Running the companion audit', steps, done, edit: () => done({ audit }) });
}

/** An audit that waits for its spreadsheet goes to the screen that asks for it. */
export function continueAudit({ id: audit, title }: { id: number; title: string }): void {
  startRun({
    title: `Continuing: ${title}`,
    steps: async (work) =>
      (await call('chatbot_view', { audit })).awaiting_replies
        ? { audit }
        : work.follow('continue_chatbot_audit', { audit }),
    done,
  });
}
