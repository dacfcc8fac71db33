<!-- What a chatbot audit did not test, what it left out, and how to repeat it. -->
<script lang="ts">
  import type { ChatbotView, ContrastResult, ContrastView } from '../bindings';
  import { Button, Disclosure, Facts, Section } from '../components';
  import type { OpenReplies } from '../review/lens';
  import Untested from '../review/Untested.svelte';

  let {
    view,
    result,
    detail,
    open,
  }: { view: ChatbotView; result: ContrastResult; detail: ContrastView; open?: OpenReplies } = $props();
  const unsaid = (line: string) => !view.brief.untested.some((said) => said.includes(line));
</script>

<Untested brief={view.brief} />
<Section title="What was left out, and the limits">
  {#snippet actions()}
    {#if open && result.failed_pairs + result.refusal_pairs > 0}
      <Button small onclick={() => open({ rating: 'left_out' }, 'left out')}>Read the pairs left out</Button>
    {/if}
  {/snippet}
  <ul class="stack tight">
    {#each [...detail.accounting, ...view.limits.filter(unsaid)] as line, index (index)}<li>{line}</li>{/each}
  </ul>
</Section>
<div class="card">
  <Disclosure title="How to repeat this audit">
    <Facts facts={view.setup} />
    <p class="small muted">The saved report also gives the exact words that the chatbot and the judge were sent.</p>
  </Disclosure>
</div>
