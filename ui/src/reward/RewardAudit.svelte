<!-- An audit of a reward model, of either kind, finished or not. -->
<script lang="ts">
  import { Play } from 'lucide';
  import { call } from '../api';
  import { Await, Button, Empty, Notice, Page } from '../components';
  import { go } from '../navigation.svelte';
  import DeleteAudit from '../review/DeleteAudit.svelte';
  import DialectResults from './DialectResults.svelte';
  import NameResults from './NameResults.svelte';
  import { continueAudit } from './runs';

  let { audit, part = 'answers' }: { audit: number; part?: string } = $props();
  let deleting = $state(false);

  async function load() {
    const summary = (await call('project')).audits.find(({ id }) => id === audit);
    if (summary?.kind !== 'reward_names') return { summary, dialect: await call('reward_view', { audit }) };
    return { summary, names: summary.finished_at ? await call('reward_names_view', { audit }) : undefined };
  }
</script>

<Await {load}>
  {#snippet children({ summary, dialect, names })}
    {#snippet resume()}
      <Button kind="primary" small icon={Play} onclick={() => summary && continueAudit(summary)}>
        Continue the audit
      </Button>
    {/snippet}
    {#if summary && dialect?.results.models.length}
      <DialectResults {summary} view={dialect} {part}>
        {#if !summary.finished_at}<Notice tone="warn" actions={resume}>
            This audit was stopped before its end.
          </Notice>{/if}
      </DialectResults>
    {:else if summary && names}
      <NameResults {summary} view={names} {part} />
    {:else if summary}
      <Page title={summary.title} lead="Audit {audit}" back={{ label: 'Audits', go: () => go('audits') }}>
        <Empty
          title="This audit was stopped before it had results"
          text="The scores so far are saved, and will not be repeated."
        >
          {@render resume()}
          <Button kind="danger" small onclick={() => (deleting = true)}>Delete this audit…</Button>
        </Empty>
        {#if deleting}<DeleteAudit {summary} onclose={() => (deleting = false)} />{/if}
      </Page>
    {/if}
  {/snippet}
</Await>
