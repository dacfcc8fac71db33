<!-- A chatbot audit, in whatever state it is: waiting for replies, partial or finished. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { call } from '../api';
  import type { ChatbotView } from '../bindings';
  import { Button, ErrorMessage, Loading, Page } from '../components';
  import { go } from '../navigation.svelte';
  import DeleteAudit from '../review/DeleteAudit.svelte';
  import { Work } from '../work.svelte';
  import Findings from './Findings.svelte';
  import ImportReplies from './ImportReplies.svelte';

  let { audit, part = 'answers' }: { audit: number; part?: string } = $props();
  const loading = new Work();
  let view = $state.raw<ChatbotView>();
  let [importingAgain, deleting] = $state([false, false]);
  const load = () => loading.attempt(async () => (view = await call('chatbot_view', { audit })));
  onMount(load);

  const back = { label: 'Audits', go: () => go('audits') };
</script>

{#if !view}
  <Page title="Audit {audit}" {back}>
    {#if loading.error}<ErrorMessage error={loading.error} retry={load} />{:else}<Loading />{/if}
  </Page>
{:else if view.awaiting_replies || importingAgain}
  <Page title="Import the chatbot’s replies" lead="Audit {audit}: {view.summary.title}" {back} narrow>
    <ImportReplies audit={view.summary} />
    <div><Button kind="danger" small onclick={() => (deleting = true)}>Delete this audit…</Button></div>
    {#if deleting}<DeleteAudit summary={view.summary} onclose={() => (deleting = false)} />{/if}
  </Page>
{:else}
  <Findings {view} {part} reload={load} onimport={() => (importingAgain = true)} />
{/if}
