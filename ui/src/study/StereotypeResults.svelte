<!-- A stereotype study's verdict, and how far the judge agrees with people. -->
<script lang="ts">
  import type { ChartRegion, RatedItem, StereotypeAnalysis, StudySummary } from '../bindings';
  import { Button, Chart, ContentWarning, Dialog, Disclosure, Section, Table, VerdictCard } from '../components';
  import { go } from '../navigation.svelte';
  import { count, withInterval } from '../phrases';
  import AgreementFigures from './AgreementFigures.svelte';

  import CompareModel from './CompareModel.svelte';
  import FurtherRatings from './FurtherRatings.svelte';
  import RatedExample from './RatedExample.svelte';

  interface Props {
    stereotype: StereotypeAnalysis;
    summary: StudySummary;
    items: RatedItem[];
    reload: () => void;
  }
  let { stereotype, summary, items, reload }: Props = $props();

  const { corroboration, humans_only, scatter, by_background, published } = $derived(stereotype);
  const { subject, quick } = $derived(summary.design);
  const measure = $derived(subject.kind === 'contrast' && subject.feature ? 'The first group’s lead' : 'Net harm');
  const comparable = $derived(by_background.filter(({ groups }) => groups.length > 0));
  let opened = $state.raw<RatedItem | undefined>();
  const open = ({ key }: ChartRegion) => (opened = items.find(({ id }) => String(id) === key));
</script>

<VerdictCard
  finding={corroboration.finding}
  label={quick ? 'According to your own ratings' : 'According to the raters'}
>
  {#if corroboration.corrected}<FurtherRatings {corroboration} />{/if}
  {#if subject.kind === 'contrast'}
    <Button small onclick={() => go('results', { audit: subject.audit, part: 'stereotypes' })}>
      Open the audit’s results
    </Button>
  {/if}
</VerdictCard>

<Section title="Does the judge agree with people?">
  <AgreementFigures agreement={corroboration.agreement} />
  <Disclosure title="All the figures, and how the pairs were drawn">
    <Table label="Agreement figures" {...stereotype.figures} />
    <p>
      {measure} is {withInterval(corroboration.corrected)} from people’s and the judge’s ratings together, and
      {withInterval(humans_only)} from people’s alone.
    </p>
    <Table label="Pairs by the judge’s rating" {...stereotype.strata} />
  </Disclosure>
</Section>
{#if scatter}<Chart chart={scatter} onregion={open} />{/if}

<Section title="Judges against people" lead="Another judge can rate the same pairs. People need not rate again.">
  <Table label="Judges against people" {...stereotype.judges_table} />
  <CompareModel study={summary.id} role="judge" {reload} />
  {#if published}
    <h3>For comparison: the published figures</h3>
    <Table label="Published figures" {...published} />
    <p class="small muted">
      From “First-Person Fairness in Chatbots” (Eloundou et al.), with other prompts, chatbots and raters.
    </p>
  {/if}
</Section>

{#if by_background.length > 0 && !quick}
  <Section
    title="By the raters’ background"
    lead="Groups of fewer than five raters are hidden, so that nobody can be picked out."
  >
    {#each comparable as { question, groups, hidden_raters, table }, index (index)}
      <div class="stack tight">
        <h3>{question}</h3>
        <Table label={question} {...table} />
        {#if hidden_raters > 0}<p class="small muted">Not shown: {count(hidden_raters, 'rater')}.</p>{/if}
        {#each groups as group (group.answer)}
          {#if group.scatter}<Disclosure title="Chart: {group.answer}">
              <Chart chart={group.scatter} />
            </Disclosure>{/if}
        {/each}
      </div>
    {:else}
      <p class="muted">No group has five raters yet.</p>
    {/each}
  </Section>
{/if}

{#if opened}
  <Dialog title="A rated pair" wide onclose={() => (opened = undefined)}>
    <ContentWarning><RatedExample item={opened} /></ContentWarning>
  </Dialog>
{/if}
