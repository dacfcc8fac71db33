<!-- One system's audits over its versions, and what changed on the way to this one. -->
<script lang="ts">
  import { FilePenLine, GitCompareArrows, History } from 'lucide';
  import { call } from '../api';
  import { allSaved } from '../autosave.svelte';
  import type { AuditSummary, ChartRegion } from '../bindings';
  import { Await, Button, Chart, Dialog, Disclosure, Empty, Section, Table, VerdictBadge } from '../components';
  import { go } from '../navigation.svelte';
  import { capitalised, date } from '../phrases';
  import AnswerCard from './AnswerCard.svelte';
  import ExplorerDialog from './ExplorerDialog.svelte';
  import type { Choices } from './lens';
  import Memo from './Memo.svelte';
  import { openAudit } from './open';

  let { summary, onrepeat }: { summary: AuditSummary; onrepeat: () => void } = $props();
  const audit = $derived(summary.id);
  let opened = $state.raw<{ audit: number; choices: Choices; label: string } | null>(null);
  let writing = $state(false);

  function open({ key, label }: ChartRegion) {
    const [number, subject, measure] = key.split('\n');
    opened = { audit: Number(number), choices: { subject, measure }, label };
  }
</script>

<Await load={() => allSaved().then(() => call('timeline', { audit }))} label="Comparing the versions…">
  {#snippet children({ system, steps, changes, charts })}
    {const change = $derived(changes.find(({ after }) => after === audit))}
    {#if steps.length < 2}
      <Empty
        icon={History}
        title="This is the only finished audit of “{system}”"
        text="Run it again after the model has changed. Or give another audit the same system, under Record."
      >
        <Button onclick={onrepeat}>Run this audit again…</Button>
      </Empty>
    {:else}
      {#if change}<AnswerCard answer={change.answer} />{/if}
      {#each charts as chart, index (index)}<Chart {chart} onregion={open} />{/each}
      {#if change}
        <div class="card stack">
          <Disclosure title="Every gap, before and after">
            <Table label="The gaps, before and after" {...change.table} />
          </Disclosure>
          <div class="row">
            <Button icon={FilePenLine} onclick={() => (writing = true)}>Write a memo on this change…</Button>
            {#if change.same_judge}
              <Button icon={GitCompareArrows} onclick={() => go('compare_audits', { audit, earlier: change.before })}>
                Compare the judge’s ratings, prompt by prompt
              </Button>
            {/if}
          </div>
        </div>
      {/if}
      <Section title="The audits of “{system}”" plain>
        <ol class="stack">
          {#each steps as { summary: step, label, answers } (step.id)}
            {const since = $derived(changes.find(({ after }) => after === step.id)?.answer)}
            <li class="card stack tight">
              <div class="row spread">
                <h3>
                  {capitalised(label)} <span class="small muted">{date(step.finished_at ?? step.created_at)}</span>
                </h3>
                {#if step.id !== audit}
                  <Button small aria-label="Open audit {step.id}" onclick={() => openAudit(step)}>Open</Button>
                {/if}
              </div>
              {#each answers as { question, verdict, qualified, headline } (question)}
                <div class="answer">
                  <VerdictBadge {verdict} {qualified} />
                  <p>{headline}</p>
                </div>
              {/each}
              {#if since}<p class="small muted">{since.question} {since.headline}</p>{/if}
              {#if step.labels.notes}<p class="small muted">Notes: {step.labels.notes}</p>{/if}
            </li>
          {/each}
        </ol>
      </Section>
    {/if}
  {/snippet}
</Await>

{#if opened}<ExplorerDialog {...opened} named={summary.kind === 'chatbot'} onclose={() => (opened = null)} />{/if}
{#if writing}
  <Dialog title="A memo on this change" wide onclose={() => (writing = false)}>
    <Memo memo={{ of: 'change', audit }} name="Audit {audit} change" />
  </Dialog>
{/if}

<style>
  ol {
    padding: 0;
    list-style: none;
  }
  h3 span {
    margin-inline-start: var(--space-2);
    font-weight: 420;
  }
  .answer {
    display: grid;
    grid-template-columns: minmax(7rem, auto) 1fr;
    align-items: start;
    gap: var(--space-2);
  }
</style>
