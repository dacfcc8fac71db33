<!-- An audit's name, system, version and notes. They store themselves. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../api';
  import { Autosave } from '../autosave.svelte';
  import type { AuditRecord, AuditSummary } from '../bindings';
  import { ErrorMessage, Section, TextField } from '../components';

  let { record, onlabel }: { record: AuditRecord; onlabel: (summary: AuditSummary) => void } = $props();
  const [audit, labelled] = untrack(() => [record.audit, onlabel]);
  let { name, system, version, notes } = $state(untrack(() => record.summary.labels));
  const saving = new Autosave(
    () => ({ name, system, version, notes }),
    async (labels) => labelled(await call('label_audit', { audit, ...labels })),
  );
</script>

<Section title="Name and notes" lead="These are saved as you type, and change no result.">
  <TextField label="Name" placeholder={record.summary.title} bind:value={name} />
  <div class="columns">
    <TextField
      label="System"
      hint="Audits of one system share a timeline."
      placeholder={record.system}
      bind:value={system}
    />
    <TextField label="Version" hint="Such as a release’s number or date." bind:value={version} />
  </div>
  <TextField label="Notes" rows={2} bind:value={notes} />
  <ErrorMessage error={saving.error} />
</Section>
