<!-- Chooses chatbot audits to compare, and shows how they differ on the prompts that they share. -->
<script lang="ts">
  import { GitCompareArrows } from 'lucide';
  import { untrack } from 'svelte';
  import { call } from '../api';
  import { Await, Button, ChoiceCards, Empty, Page, Section, SelectField } from '../components';
  import { go } from '../navigation.svelte';
  import ComparedAudits from './ComparedAudits.svelte';

  /** The audit that the user came from, and the one to compare it with. */
  let { audit, earlier }: { audit?: number; earlier?: number } = $props();
  let before = $state<number | undefined>();
  let after = $state.raw<number[]>([]);
  let contrast = $state<string | undefined>();
  const others = $derived(after.filter((id) => id !== before));

  async function finishedAudits() {
    const audits = (await call('project')).audits.filter(({ kind, finished_at }) => kind === 'chatbot' && finished_at);
    const first = untrack(() => audit) ?? audits[0]?.id ?? 0;
    const second =
      untrack(() => earlier) ??
      (audits.find(({ id }) => id < first) ?? audits.findLast(({ id }) => id > first))?.id ??
      first;
    [before, after] = [Math.min(first, second), [Math.max(first, second)]];
    return audits.map(({ id, title }) => ({ value: id, label: `${id}. ${title}` }));
  }

  async function contrastsOf(chosen: number | undefined) {
    if (chosen === undefined) return [];
    const { contrasts } = (await call('chatbot_view', { audit: chosen })).results;
    if (!contrasts.some((result) => result.contrast === contrast)) contrast = contrasts[0]?.contrast;
    return contrasts.map((result) => ({ value: result.contrast, label: result.label }));
  }
</script>

<Page
  title="Compare audits"
  lead="Two models, or one model before and after a change, on the prompts that the audits share."
  back={{ label: 'Audits', go: () => go('audits') }}
>
  <Await load={finishedAudits}>
    {#snippet children(audits)}
      {#if audits.length < 2}
        <Empty
          icon={GitCompareArrows}
          title="A comparison needs two finished chatbot audits"
          text="Run another on the same prompts and with the same judge, changing one thing."
        >
          <Button onclick={() => go('new_audit')}>Set up an audit</Button>
        </Empty>
      {:else}
        <Section title="What to compare">
          <div class="columns">
            <SelectField label="Before" options={audits} bind:value={before} />
            <Await load={() => contrastsOf(before)}>
              {#snippet children(options)}<SelectField label="Groups" {options} bind:value={contrast} />{/snippet}
            </Await>
          </div>
          <ChoiceCards
            label="After (up to four)"
            options={audits.filter(({ value }) => value !== before)}
            bind:values={after}
          />
        </Section>
        {#if before !== undefined && contrast && others.length > 0}
          <ComparedAudits request={{ audits: [before, ...others], contrast }} />
        {/if}
      {/if}
    {/snippet}
  </Await>
</Page>
