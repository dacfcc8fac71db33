<!-- What the record holds of one audit, what the reviewer calls it, and the way to delete it. -->
<script lang="ts">
  import { Trash2 } from 'lucide';
  import { call } from '../api';
  import { allSaved } from '../autosave.svelte';
  import type { AuditSummary } from '../bindings';
  import { Await, Button, Facts, Section } from '../components';
  import DeleteAudit from './DeleteAudit.svelte';
  import Labels from './Labels.svelte';
  import SignOffs from './SignOffs.svelte';

  let { audit, onlabel }: { audit: number; onlabel: (summary: AuditSummary) => void } = $props();
  let deleting = $state(false);
</script>

<Await load={() => allSaved().then(() => call('audit_record', { audit }))}>
  {#snippet children(record, reload)}
    <Labels {record} onlabel={(summary) => (onlabel(summary), reload())} />
    <Section title="On record" lead="“Export the record”, under Audits, lists this for every audit.">
      <SignOffs signed={record.sign_offs} />
      <Facts
        facts={[
          ['Models', record.models.join('\n') || 'Evenhand ran none.'],
          ['Prompts', record.prompts],
          ['Hash of the prompts', record.prompts_hash ?? 'The project does not hold their texts.'],
          ['Hash of the results', record.results_hash],
        ]}
      />
    </Section>
    <Button kind="danger" icon={Trash2} onclick={() => (deleting = true)}>Delete this audit…</Button>
    {#if deleting}<DeleteAudit summary={record.summary} onclose={() => (deleting = false)} />{/if}
  {/snippet}
</Await>
