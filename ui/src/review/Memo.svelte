<!-- Loads a memo for its form. -->
<script lang="ts">
  import { call } from '../api';
  import type { MemoOf } from '../bindings';
  import { Await } from '../components';
  import { allSaved } from '../autosave.svelte';
  import MemoForm from './MemoForm.svelte';

  let { memo, name, onstars }: { memo: MemoOf; name: string; onstars?: () => void } = $props();
</script>

{#key JSON.stringify(memo)}
  <Await load={() => allSaved().then(() => call('memo', memo))}>
    {#snippet children(view)}<MemoForm {memo} {name} {onstars} {view} />{/snippet}
  </Await>
{/key}
