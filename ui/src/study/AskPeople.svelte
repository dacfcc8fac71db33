<!-- The two ways from an audit's results to people's ratings. -->
<script lang="ts">
  import { UserCheck, Users } from 'lucide';
  import { Button, ErrorMessage, Section } from '../components';
  import { go } from '../navigation.svelte';
  import { rateAlone } from '../rating/lock';
  import { Work } from '../work.svelte';

  let { audit, contrast, judged }: { audit: number; contrast?: string; judged: boolean } = $props();
  const work = new Work();
</script>

<Section
  title={judged ? 'Do people agree with the judge?' : 'What do people see in the replies?'}
  lead="Rate a few pairs{judged
    ? ' without seeing the judge’s rating'
    : ''}, for a first idea. A study with several raters gives a figure that you can quote."
>
  <div class="row">
    <Button icon={UserCheck} busy={work.busy} onclick={() => work.attempt(() => rateAlone(audit, contrast ?? null))}>
      Rate some pairs yourself
    </Button>
    <Button icon={Users} onclick={() => go('new_study', { audit, contrast })}>Set up a study</Button>
  </div>
  <ErrorMessage error={work.error} />
</Section>
