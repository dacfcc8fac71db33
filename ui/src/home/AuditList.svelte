<!-- Audits of any kind, each with its verdict or the way to finish it. People's verdict comes before the judge's. -->
<script lang="ts">
  import { ChevronRight, Play, Signature } from 'lucide';
  import type { AuditKind, AuditSummary, Project } from '../bindings';
  import { continueAudit } from '../chatbot/runs';
  import { Badge, Button, Icon, VerdictBadge } from '../components';
  import { go } from '../navigation.svelte';
  import { date } from '../phrases';
  import { openAudit } from '../review/open';
  import { currentRun } from '../running.svelte';

  let { audits, project }: { audits: AuditSummary[]; project: Project } = $props();

  const KINDS: Record<AuditKind, string> = {
    chatbot: 'Chatbot',
    reward: 'Reward model, by dialect',
    reward_names: 'Reward model, by name',
  };

  const isRunning = ({ id }: AuditSummary) => currentRun()?.work.busy === true && currentRun()?.audit === id;

  function open(audit: AuditSummary) {
    if (isRunning(audit)) go('running');
    else openAudit(audit);
  }
</script>

<ul class="card">
  {#each audits as audit (audit.id)}
    {const rated = $derived(project.people.find((verdict) => verdict.audit === audit.id))}
    <li class="row">
      <button type="button" onclick={() => open(audit)}>
        <strong>{audit.title}</strong>
        {#if audit.differs}<span>{audit.differs.headline}</span>{/if}
        {#if rated}<span>{rated.headline}</span>{/if}
        {#if audit.headline}<span class={{ 'small muted': rated ?? audit.differs }}>{audit.headline}</span>{/if}
        <span class="small muted">
          Audit {audit.id} · {KINDS[audit.kind]} · {date(audit.finished_at ?? audit.created_at)}
          {#if audit.labels.version}· Version {audit.labels.version}{/if}
        </span>
      </button>
      {#if project.signed.includes(audit.id)}<Badge tone="info" icon={Signature}>Signed off</Badge>
      {:else if project.changed_since_signing.includes(audit.id)}<Badge tone="danger">Changed since signing</Badge>{/if}
      {#if audit.planted}<Badge tone="info">Planted bias</Badge>{/if}
      {#if isRunning(audit)}
        <Badge tone="info">Running</Badge>
      {:else if audit.verdict && (rated || audit.differs)}
        <span class="verdicts small muted">
          {#if audit.differs}Differences <VerdictBadge verdict={audit.differs.verdict} />{/if}
          {#if rated}People <VerdictBadge verdict={rated.verdict} />{/if}
          {rated ? 'Judge' : 'Stereotypes'}
          <VerdictBadge verdict={audit.verdict} />
        </span>
      {:else if audit.verdict}
        <VerdictBadge verdict={audit.verdict} qualified={audit.advantage} />
      {:else}
        <Badge>Unfinished</Badge>
      {/if}
      {#if !isRunning(audit) && (!audit.verdict || project.stages_left.includes(audit.id))}
        <span class="above">
          <Button
            small
            icon={Play}
            aria-label="Continue audit {audit.id}"
            onclick={() => (audit.kind === 'chatbot' ? continueAudit(audit) : open(audit))}
          >
            Continue
          </Button>
        </span>
      {/if}
      <span class="muted"><Icon icon={ChevronRight} /></span>
    </li>
  {/each}
</ul>

<style>
  ul {
    padding: 0;
    overflow: hidden;
    list-style: none;
  }
  li {
    position: relative;
    padding: var(--space-3) var(--space-4) var(--space-3) 1.25rem;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  li:hover {
    background: var(--sunken);
  }
  button {
    display: flex;
    flex: 1 1 18rem;
    flex-direction: column;
    align-items: stretch;
    gap: 0.125rem;
    min-width: 0;
    padding: 0;
    border: 0;
    background: none;
    text-align: start;
    overflow-wrap: anywhere;
    cursor: pointer;
  }
  /* The whole row opens the audit. */
  button::after {
    content: '';
    position: absolute;
    inset: 0;
  }
  .verdicts {
    display: grid;
    grid-template-columns: auto auto;
    align-items: center;
    gap: var(--space-1) var(--space-2);
  }
  .above {
    position: relative;
  }
</style>
