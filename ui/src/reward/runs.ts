// Starting and continuing audits of reward models on the Running screen.
import type { AuditSummary, NameAuditRequest, RewardAuditRequest } from '../bindings';
import { go } from '../navigation.svelte';
import { remember } from '../remembered';
import { startRun } from '../running.svelte';
import { drafts } from './drafts.svelte';

const done = ({ audit }: { audit: number }) => go('reward_audit', { audit });
const edit = () => go('new_reward_audit');

export function runDialectAudit(title: string, request: RewardAuditRequest): void {
  remember('dialect', drafts.dialect, ['models']);
  startRun({
    title,
    steps: (work, audit) =>
      audit === null ? work.follow('audit_reward', request) : work.follow('continue_reward_audit', { audit }),
    done,
    edit,
  });
}

export function runNameAudit(request: NameAuditRequest): void {
  remember('names', drafts.names, ['model', 'contrasts']);
  startRun({
    title: `Does ${request.model.name} react to the user’s name?`,
    steps: (work, audit) =>
      audit === null ? work.follow('audit_reward_names', request) : work.follow('continue_reward_names', { audit }),
    done,
    edit,
  });
}

export function continueAudit({ id, kind, title }: AuditSummary): void {
  const name = kind === 'reward_names' ? 'continue_reward_names' : 'continue_reward_audit';
  startRun({ title, steps: (work) => work.follow(name, { audit: id }), done });
}
