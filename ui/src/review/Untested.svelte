<!-- What a result does not speak of, as its memo says it. -->
<script lang="ts">
  import type { Brief } from '../bindings';
  import { Section } from '../components';

  let { brief }: { brief: Brief } = $props();
</script>

<Section title="What was not tested">
  <ul class="stack tight">
    {#each brief.untested as line, index (index)}<li>{line}</li>{/each}
  </ul>
</Section>
