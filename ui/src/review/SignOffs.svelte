<!-- Who has signed, or else that the last sign-off no longer stands. The record's export has them all. -->
<script lang="ts">
  import type { SignOff } from '../bindings';
  import { Notice } from '../components';
  import { date } from '../phrases';

  let { signed }: { signed: SignOff[] } = $props();
  const standing = $derived(signed.filter(({ changed }) => !changed));
</script>

{#each standing as { signer, signed_at }, index (index)}
  <Notice>Signed off by <strong><bdi>{signer}</bdi></strong> on {date(signed_at)}. Nothing has changed since.</Notice>
{:else}
  {#if signed.length > 0}
    <Notice tone="warn"><strong>Not signed as it stands.</strong> {signed.at(-1)?.changed}</Notice>
  {/if}
{/each}
