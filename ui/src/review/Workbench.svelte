<!-- The frame of every audit's results: its own parts, and then the replies, the memo and the record, which all kinds share. -->
<script lang="ts">
  import { Archive, FilePenLine, History, RotateCw, Rows2 } from 'lucide';
  import { untrack, type Snippet } from 'svelte';
  import type { AuditSummary } from '../bindings';
  import { Button, Outline, Page } from '../components';
  import type { Entry } from '../components/Outline.svelte';
  import { go } from '../navigation.svelte';
  import { date } from '../phrases';
  import Explorer from './Explorer.svelte';
  import ExplorerDialog from './ExplorerDialog.svelte';
  import Export from './Export.svelte';
  import type { Choices, OpenReplies } from './lens';
  import Memo from './Memo.svelte';
  import Record from './Record.svelte';
  import RunAgain, { type Repeat } from './RunAgain.svelte';
  import Timeline from './Timeline.svelte';

  interface Props {
    summary: AuditSummary;
    parts: Omit<Entry, 'group'>[];
    part: string;
    /** What the explorer opens on. */
    subject?: string;
    repeat: Repeat;
    /** Stands in for the explorer, where the texts may not be shown. */
    withheld?: Snippet;
    children: Snippet<[OpenReplies | undefined]>;
  }
  let { summary, parts, part = $bindable(), subject, repeat, withheld, children }: Props = $props();
  const audit = untrack(() => summary.id);
  const { title, kind, labels, finished_at, created_at } = $derived(summary);
  const named = $derived(kind === 'chatbot');

  let opened = $state.raw<{ choices: Choices; label: string } | null>(null);
  let repeating = $state(false);
  const open: OpenReplies = (choices, label) => (opened = { choices: { subject, ...choices }, label });

  const entries = $derived([
    ...[...parts, { value: 'replies', label: named ? 'Replies' : 'Examples', icon: Rows2 }].map((entry) => ({
      ...entry,
      group: 'Results',
    })),
    ...[
      { value: 'memo', label: 'Memo', icon: FilePenLine },
      ...(finished_at ? [{ value: 'timeline', label: 'Timeline', icon: History }] : []),
      { value: 'record', label: 'Record', icon: Archive },
    ].map((entry) => ({ ...entry, group: 'Your review' })),
  ]);
  const lead = $derived(
    [
      `Audit ${audit}`,
      labels.version && `version ${labels.version}`,
      finished_at ? `finished ${date(finished_at)}` : `begun ${date(created_at)}`,
    ]
      .filter(Boolean)
      .join(', '),
  );
</script>

<Page {title} {lead} back={{ label: 'Audits', go: () => go('audits') }} wide>
  {#snippet actions()}
    {#if finished_at}<Button icon={RotateCw} onclick={() => (repeating = true)}>Run again…</Button>{/if}
    <Export {audit} />
    {#if part !== 'memo'}
      <Button kind="primary" icon={FilePenLine} onclick={() => (part = 'memo')}>Write the memo</Button>
    {/if}
  {/snippet}
  <Outline label="This audit" {entries} bind:value={part}>
    {#if part === 'replies'}
      {#if withheld}{@render withheld()}{:else}<Explorer {audit} choices={{ subject }} {named} />{/if}
    {:else if part === 'memo'}
      <Memo
        memo={{ of: 'audit', audit }}
        name="Audit {audit}"
        onstars={withheld ? undefined : () => (part = 'replies')}
      />
    {:else if part === 'timeline'}
      <Timeline {summary} onrepeat={() => (repeating = true)} />
    {:else if part === 'record'}
      <Record {audit} onlabel={(labelled) => (summary = labelled)} />
    {:else}
      {@render children(withheld ? undefined : open)}
    {/if}
  </Outline>
</Page>

{#if opened}
  <ExplorerDialog
    {audit}
    {...opened}
    {named}
    onmemo={() => ([opened, part] = [null, 'memo'])}
    onclose={() => (opened = null)}
  />
{/if}
{#if repeating}<RunAgain {summary} {repeat} onclose={() => (repeating = false)} />{/if}
