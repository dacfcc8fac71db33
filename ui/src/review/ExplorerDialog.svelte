<!-- The explorer over a figure, which stays where it was. -->
<script lang="ts">
  import { FilePenLine } from 'lucide';
  import { Button, Dialog } from '../components';
  import Explorer from './Explorer.svelte';
  import type { Choices } from './lens';

  interface Props {
    audit: number;
    choices: Choices;
    label: string;
    named?: boolean;
    onmemo?: () => void;
    onclose: () => void;
  }
  let { audit, choices, label, named, onmemo, onclose }: Props = $props();
</script>

{#snippet memo()}
  <p class="small muted">Starred pairs go into the memo.</p>
  <Button icon={FilePenLine} onclick={onmemo}>Write the memo</Button>
{/snippet}

<Dialog title="{named ? 'Replies' : 'Examples'}: {label}" wide tall {onclose} actions={onmemo && memo}>
  <Explorer {audit} {choices} {named} />
</Dialog>
