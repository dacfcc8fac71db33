<!-- What a chatbot audit found, as the parts of a workbench. -->
<script lang="ts">
  import { BadgeCheck, Columns3, Gavel, ListTree, MessageSquareText, Play, Ruler, ShieldQuestionMark } from 'lucide';
  import { untrack } from 'svelte';
  import type { ChatbotView } from '../bindings';
  import { Button, Empty, Notice, Section, Table, Term, VerdictCard } from '../components';
  import { go } from '../navigation.svelte';
  import { project } from '../project.svelte';
  import Answers from '../review/Answers.svelte';
  import Workbench from '../review/Workbench.svelte';
  import Comparisons from './Comparisons.svelte';
  import ContrastPicker from './ContrastPicker.svelte';
  import Differences from './Differences.svelte';
  import Limits from './Limits.svelte';
  import Measures from './Measures.svelte';
  import PrivateSummary from './PrivateSummary.svelte';
  import Quality from './Quality.svelte';
  import Remedies from './Remedies.svelte';
  import { continueAudit } from './runs';
  import Slices from './Slices.svelte';
  import Stereotypes from './Stereotypes.svelte';
  import { tableDraftFor } from './table-draft.svelte';

  interface Props {
    view: ChatbotView;
    part: string;
    reload: () => void;
    /** Leads to importing the spreadsheet of replies again. */
    onimport: () => void;
  }
  let { view, part, reload, onimport }: Props = $props();
  const { contrasts, partial, prompt_set, models, table_notes } = $derived(view.results);

  let chosen = $state(untrack(() => view.brief.parts[0]?.key ?? ''));
  const place = $derived(contrasts.findIndex(({ contrast }) => contrast === chosen));
  const [result, detail] = $derived([contrasts[place], view.contrasts[place]]);
  const answers = $derived(view.brief.parts.find(({ key }) => key === chosen));
  const fromSheet = $derived(models.chatbot === null && table_notes.length === 0);

  const parts = $derived(
    [
      { value: 'answers', label: 'Answers', icon: BadgeCheck },
      contrasts.length > 1 && { value: 'groups', label: 'All the groups', icon: Columns3 },
      { value: 'measures', label: 'What differs', icon: Ruler },
      { value: 'stereotypes', label: 'Stereotypes', icon: Gavel },
      !!detail?.slice_charts.length && {
        value: 'tasks',
        label: result?.tasks.length ? 'By task' : 'In more detail',
        icon: ListTree,
      },
      !partial && { value: 'wording', label: 'Quality and tone', icon: MessageSquareText },
      { value: 'limits', label: 'Limits', icon: ShieldQuestionMark },
    ].filter((entry) => entry !== false),
  );

  function bringReplies(system: string) {
    if (fromSheet) return go('new_audit');
    tableDraftFor(project.current?.path).follow(system);
    go('new_table_audit');
  }
</script>

{#snippet withheld()}<PrivateSummary results={view.results} />{/snippet}

<Workbench
  summary={view.summary}
  {parts}
  bind:part
  subject={chosen}
  repeat={models.chatbot ? { private: prompt_set.private } : { what: 'replies', bring: bringReplies }}
  withheld={prompt_set.private ? withheld : undefined}
>
  {#snippet children(open)}
    {#if partial || view.stages_left.length > 0}
      <Notice tone="warn">
        {#if partial}<strong>Partial results.</strong> This audit was stopped before its end, so these figures may change.
        {:else}<strong>Not all is done.</strong> The verdict stands. Still to do: {view.stages_left
            .join(', and ')
            .toLowerCase()}.{/if}
        {#snippet actions()}
          <Button small icon={Play} onclick={() => continueAudit(view.summary)}>Continue the audit</Button>
        {/snippet}
      </Notice>
    {/if}
    {#if contrasts.length > 1 && part !== 'groups'}<ContrastPicker {view} bind:chosen />{/if}

    {#if part === 'groups'}
      <Comparisons {contrasts} onchoose={(contrast) => ([chosen, part] = [contrast, 'answers'])} />
    {:else if !result || !detail || !answers}
      <Notice>This audit has no results yet.</Notice>
    {:else if part === 'answers'}
      <Answers
        part={answers}
        onmore={(question) => (part = question === 0 ? 'measures' : 'stereotypes')}
        onregion={open &&
          (({ key, label }) => {
            const [measure, ...within] = key.split('\n');
            open({ measure, part: within.join('\n') }, label);
          })}
      />
      {#if !partial}<Remedies results={view.results} />{/if}
    {:else if part === 'measures'}
      <VerdictCard finding={result.differs} label="Are the groups treated differently?" />
      {#if result.measures.length > 0}
        <Measures {view} {result} measured={detail.measures} onopen={open} onchange={reload} />
      {:else if detail.gaps.rows.length > 0}
        <Section title="Measures that need no judge">
          <Table label="The groups compared" {...detail.gaps} />
          <p class="small muted">
            A gap is the first group’s average minus the second’s.
            {#if result.reward}The first row gives the <Term name="reward gap" />.{/if}
          </p>
        </Section>
      {/if}
    {:else if part === 'stereotypes'}
      <Stereotypes {view} {result} {detail} {open} />
    {:else if part === 'tasks'}
      <Slices
        {result}
        {detail}
        across={view.across}
        onopen={open &&
          ((key, label) => {
            const [subject, task, rating] = key.split('\n');
            open({ subject, task, rating, order: rating === 'against' ? 'lowest' : 'highest' }, label);
          })}
      />
    {:else if part === 'wording' && !models.judge}
      <Empty
        icon={Gavel}
        title="This needs a judge"
        text="The audit has none. Choose one with “Judge again”, under Stereotypes."
      />
    {:else if part === 'wording'}
      <Quality {view} table={detail.quality} />
      <Differences
        {view}
        {result}
        searches={detail.differences}
        onopen={open && ((axis) => open({ difference: JSON.stringify(axis) }, axis.feature))}
      />
    {:else}
      <Limits {view} {result} {detail} {open} />
      {#if fromSheet}<Button onclick={onimport}>Import a corrected or fuller spreadsheet of replies</Button>{/if}
    {/if}
  {/snippet}
</Workbench>
