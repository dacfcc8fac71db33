<!-- Asks before an audit is deleted, and names what depends on it. -->
<script lang="ts">
  import { announce } from '../announcements.svelte';
  import { call } from '../api';
  import type { AuditSummary } from '../bindings';
  import { Await, Confirm } from '../components';
  import { go } from '../navigation.svelte';

  let { summary, onclose }: { summary: AuditSummary; onclose: () => void } = $props();

  async function remove(audit: number) {
    await call('delete_audit', { audit });
    announce(`Deleted audit ${audit}.`);
    go('audits');
  }
</script>

{#snippet list(heading: string, lines: string[])}
  {#if lines.length > 0}
    <h3>{heading}</h3>
    <ul class="stack tight">
      {#each lines as line, index (index)}<li>{line}</li>{/each}
    </ul>
  {/if}
{/snippet}

<Await load={() => call('plan_deletion', { audit: summary.id })}>
  {#snippet children({ goes, stays })}
    <Confirm
      title="Delete audit {summary.id}?"
      action="Delete the audit"
      onconfirm={() => remove(summary.id)}
      {onclose}
    >
      <p>This erases the replies and the results of “{summary.title}”. It cannot be undone.</p>
      {@render list('These go with it', goes)}
      {@render list('These stay', stays)}
    </Confirm>
  {/snippet}
</Await>
