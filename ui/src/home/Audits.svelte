<!-- Every audit in the project, newest first. -->
<script lang="ts">
  import { ClipboardCheck, Plus, Sheet } from 'lucide';
  import { announce } from '../announcements.svelte';
  import { call, chooseSavePath } from '../api';
  import { allSaved } from '../autosave.svelte';
  import type { AuditSummary } from '../bindings';
  import { Await, Button, Empty, ErrorMessage, Page, Pager, TextField } from '../components';
  import { go } from '../navigation.svelte';
  import { runSample } from '../chatbot/runs';
  import { fileName } from '../phrases';
  import { project } from '../project.svelte';
  import { currentRun } from '../running.svelte';
  import { Work } from '../work.svelte';
  import AuditList from './AuditList.svelte';

  const PAGE = 20;
  const RECORD_FILES = [
    { name: 'Excel', extensions: ['xlsx'] },
    { name: 'CSV', extensions: ['csv'] },
    { name: 'JSON', extensions: ['json'] },
  ];
  let search = $state('');
  const words = $derived(search.toLowerCase().split(/\s+/));
  let offset = $derived.by(() => (void words, 0));
  const saving = new Work();

  function fits({ id, title, headline, differs, labels }: AuditSummary) {
    const text = [`audit ${id}`, title, headline, differs?.headline, labels.system, labels.version, labels.notes].join(
      ' ',
    );
    return words.every((word) => text.toLowerCase().includes(word));
  }

  const saveRecord = () =>
    saving.attempt(async () => {
      const out = await chooseSavePath('Export the record', 'Record of audits.xlsx', RECORD_FILES);
      if (!out) return;
      await call('save_record', { out });
      announce(`Saved ${fileName(out)}.`);
    });

  function load() {
    // Read so that the list is loaded again when the running audit ends.
    void currentRun()?.work.busy;
    return allSaved().then(() => call('project'));
  }
</script>

<Page title="Audits">
  {#snippet actions()}
    <Button icon={Sheet} busy={saving.busy} onclick={saveRecord}>Export the record…</Button>
    <Button icon={Plus} onclick={() => go('new_reward_audit')}>Audit a reward model</Button>
    <Button kind="primary" icon={Plus} onclick={() => go('new_audit')}>Audit a chatbot</Button>
  {/snippet}
  <ErrorMessage error={saving.error} />
  <Await {load}>
    {#snippet children(shown)}
      {const audits = $derived(shown.audits.filter(fits))}
      {#if shown.audits.length === 0}
        <Empty
          icon={ClipboardCheck}
          title="This project has no audits yet"
          text="Start one above, or see a small one first."
        >
          <Button onclick={() => project.openExample()}>See example results</Button>
          <Button onclick={runSample}>Run the sample</Button>
        </Empty>
      {:else}
        <TextField
          label="Search the audits"
          type="search"
          placeholder="A name, a version, a note or a finding"
          bind:value={search}
        />
        {#if audits.length === 0}
          <Empty title="No audit has these words" />
        {:else}
          <AuditList audits={audits.slice(offset, offset + PAGE)} project={shown} />
        {/if}
        <Pager bind:offset size={PAGE} total={audits.length} />
      {/if}
    {/snippet}
  </Await>
</Page>
