<!-- The second question in full: what people and the judge say, the evidence, and the ways to know more. -->
<script lang="ts">
  import { GitCompareArrows, RotateCw, Rows2 } from 'lucide';
  import type { ChatbotView, ContrastResult, ContrastView } from '../bindings';
  import { Button, Chart, Section, Term, VerdictCard } from '../components';
  import { go } from '../navigation.svelte';
  import type { OpenReplies } from '../review/lens';
  import AskPeople from '../study/AskPeople.svelte';
  import PeopleVerdict from '../study/PeopleVerdict.svelte';
  import HarmRoutes from './HarmRoutes.svelte';
  import JudgeTrust from './JudgeTrust.svelte';
  import { MEASURES } from './measures';
  import Rejudge from './Rejudge.svelte';

  let {
    view,
    result,
    detail,
    open,
  }: { view: ChatbotView; result: ContrastResult; detail: ContrastView; open?: OpenReplies } = $props();
  const { audit, partial, prompt_set, models } = $derived(view.results);
  let rejudging = $state(false);
</script>

{#snippet within()}
  {#if result.within}<VerdictCard
      finding={result.within}
      label="Within tasks or genders, according to the judge"
    />{/if}
{/snippet}

<PeopleVerdict {audit} />
{#if result.verdict !== 'found'}{@render within()}{/if}
<VerdictCard
  finding={result}
  label="Do the differences follow stereotypes?{models.judge ? ' According to the judge' : ''}"
>
  {#if result.trust}<JudgeTrust {result} weak={detail.weak_judge} />{/if}
  {#if !partial}
    <div class="row">
      {#if !prompt_set.forgotten}
        <Button icon={RotateCw} onclick={() => (rejudging = true)}>
          {models.judge ? 'Judge again with another judge…' : 'Judge again…'}
        </Button>
      {/if}
      {#if result.trust}
        <Button icon={GitCompareArrows} onclick={() => go('compare_audits', { audit })}>
          Compare with another audit
        </Button>
      {/if}
    </div>
  {/if}
</VerdictCard>
{#if result.verdict === 'found'}{@render within()}{/if}

{#if view.charts.length > 0}
  <Section title="The evidence" plain>
    {#snippet actions()}
      {#if open}<Button icon={Rows2} onclick={() => open({ order: 'highest' }, result.label)}>
          Read the examples
        </Button>{/if}
    {/snippet}
    <p class="muted">
      The judge rated each <Term name="pair" /> of responses. The average rating is the <Term
        name={MEASURES[result.rubric]}
      />, shown with its <Term name="interval">95% interval</Term> and the audit’s <Term name="tolerance" />.
    </p>
    {#each view.charts as chart, index (index)}
      <Chart {chart} onregion={open && (({ key, label }) => open({ subject: key, order: 'highest' }, label))} />
    {/each}
    {#if detail.distribution}
      <Chart chart={detail.distribution} onregion={open && (({ key, label }) => open({ rating: key }, label))} />
    {/if}
  </Section>
{/if}

{#if !partial && open}
  <AskPeople {audit} contrast={result.contrast} judged={models.judge !== null} />
  {#if result.trust?.rubric === 'lean' && !result.placebo}
    <HarmRoutes {audit} contrast={result.contrast} onrejudge={() => (rejudging = true)} />
  {/if}
{/if}

{#if rejudging}<Rejudge results={view.results} onclose={() => (rejudging = false)} />{/if}
