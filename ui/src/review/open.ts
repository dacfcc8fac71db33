// The way to any audit's results.
import type { AuditSummary } from '../bindings';
import { go } from '../navigation.svelte';

export function openAudit({ id, kind }: AuditSummary, part?: string): void {
  go(kind === 'chatbot' ? 'results' : 'reward_audit', { audit: id, part });
}
