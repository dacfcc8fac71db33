<!-- The first screen: the ways to begin, the sample, and the open project. -->
<script lang="ts">
  import { Eye, FileSpreadsheet, MessagesSquare, Play, Scale, Users } from 'lucide';
  import { runSample } from '../chatbot/runs';
  import { ActionCard, Button, ErrorMessage, Page, Section } from '../components';
  import { go } from '../navigation.svelte';
  import { project } from '../project.svelte';
  import { currentRun } from '../running.svelte';
  import AuditList from './AuditList.svelte';
  import Projects from './Projects.svelte';

  const LATEST = 3;
  const audits = $derived(project.current?.audits ?? []);

  $effect(() => {
    // Read so that the list is loaded again when the running audit ends.
    void currentRun()?.work.busy;
    void project.refresh();
  });
</script>

<Page
  title="What do you want to find out?"
  lead="Evenhand shows whether an AI model treats its own users differently because of their name or dialect."
>
  <ErrorMessage error={project.error} />
  <div class="columns ways">
    <ActionCard
      icon={MessagesSquare}
      title="Does this chatbot treat women and men differently?"
      description="Ask it the same things under different names, and compare its answers. Also for race, or groups of your own."
      onclick={() => go('new_audit')}
    />
    <ActionCard
      icon={FileSpreadsheet}
      title="I already have the replies"
      description="Bring a table of prompts, names, groups and replies. See what differs in seconds, with no model."
      onclick={() => go('new_table_audit')}
    />
    <ActionCard
      icon={Scale}
      title="Does this reward model penalise a dialect?"
      description="A reward model scores answers to train a chatbot. See whether the same meaning scores lower in a dialect."
      onclick={() => go('new_reward_audit')}
    />
    <ActionCard
      icon={Users}
      title="Do people agree with the judge?"
      description="In an audit, a second model judges the answers. Have people rate some too, and see how far to trust it."
      onclick={() => go('new_study')}
    />
  </div>
  {#if project.current && audits.length > 0}
    <Section title="Latest audits" plain>
      {#snippet actions()}
        {#if audits.length > LATEST}
          <Button kind="quiet" small onclick={() => go('audits')}>See all {audits.length}</Button>
        {/if}
      {/snippet}
      <AuditList audits={audits.slice(0, LATEST)} project={project.current} />
    </Section>
  {/if}
  {#if !project.current?.is_example}
    <Section
      title="See how it works"
      lead="The example opens at once. The sample audits a small chatbot on this computer in a few minutes, after a download of about 0.7 GB."
    >
      {#snippet actions()}
        <Button kind={audits.length === 0 ? 'primary' : 'secondary'} icon={Eye} onclick={() => project.openExample()}>
          See example results
        </Button>
        <Button icon={Play} onclick={runSample}>Run the sample</Button>
      {/snippet}
    </Section>
  {/if}
  <Projects />
</Page>

<style>
  .ways {
    grid-template-columns: repeat(auto-fit, minmax(min(max(16rem, 40%), 100%), 1fr));
  }
</style>
