<!-- Repeats an audit on its models as they are now, and then shows what has changed. -->
<script module lang="ts">
  /** `bring` leads to the form for new replies or scores, where Evenhand has no model to ask. */
  export type Repeat = { private: boolean } | { what: string; bring: (system: string) => void };
</script>

<script lang="ts">
  import { call } from '../api';
  import type { AuditSummary } from '../bindings';
  import { Await, Button, Checkbox, Dialog, TextField } from '../components';
  import { startRun } from '../running.svelte';
  import { openAudit } from './open';

  let { summary, repeat, onclose }: { summary: AuditSummary; repeat: Repeat; onclose: () => void } = $props();
  let [version, consent] = $state(['', false]);

  const CONTINUE = {
    chatbot: 'continue_chatbot_audit',
    reward: 'continue_reward_audit',
    reward_names: 'continue_reward_names',
  } as const;

  function start() {
    const [earlier, request] = [summary, { audit: summary.id, version, send_private: consent }];
    startRun({
      title: `Running again: ${earlier.title}`,
      steps: async (work, audit) =>
        audit === null
          ? (await work.follow('run_again', request)).id
          : (await work.follow(CONTINUE[earlier.kind], { audit })).audit,
      done: (id) => openAudit({ ...earlier, id }, 'timeline'),
      edit: () => openAudit(earlier),
    });
  }
</script>

{#if 'bring' in repeat}
  <Await load={() => call('audit_record', { audit: summary.id })}>
    {#snippet children({ system })}
      <Dialog title="Run again" {onclose}>
        <p>
          This audit was made from {repeat.what} that you brought, so Evenhand has no model to ask again. Bring new ones.
          If their audit’s system is “{system}” too, the timeline compares the two.
        </p>
        {#snippet actions()}
          <Button onclick={onclose}>Cancel</Button>
          <Button kind="primary" onclick={() => repeat.bring(system)}>Bring new {repeat.what}</Button>
        {/snippet}
      </Dialog>
    {/snippet}
  </Await>
{:else}
  <Dialog title="Run again" {onclose}>
    <p>
      A new audit gives the same texts, with the same settings, to the model as it is today. You then see what has
      changed. This audit stays as it is, and a server may charge again.
    </p>
    <TextField
      label="Version"
      hint="What is audited this time, such as a release’s number. It may stay empty."
      bind:value={version}
    />
    {#if repeat.private}
      <Checkbox
        label="The private prompts may go to these models, even if they run on another machine"
        bind:checked={consent}
      />
    {/if}
    {#snippet actions()}
      <Button onclick={onclose}>Cancel</Button>
      <Button kind="primary" onclick={start}>Start the audit</Button>
    {/snippet}
  </Dialog>
{/if}
