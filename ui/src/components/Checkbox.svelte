<!-- A yes or no. -->
<script lang="ts">
  interface Props {
    label: string;
    checked: boolean;
    hint?: string;
    disabled?: boolean;
    onchange?: () => void;
  }
  let { label, checked = $bindable(), hint, ...rest }: Props = $props();
  const id = $props.id();
</script>

<div class="checkbox">
  <input {id} type="checkbox" bind:checked aria-describedby={hint ? `${id}-hint` : undefined} {...rest} />
  <div>
    <label for={id}>{label}</label>
    {#if hint}<p id="{id}-hint" class="small muted">{hint}</p>{/if}
  </div>
</div>

<style>
  .checkbox {
    display: flex;
    gap: 0.625rem;
  }
  input {
    /* Centred on the first line, whatever the size of the type. */
    margin-top: calc(0.75em - 0.53125rem);
  }
  div {
    min-width: 0;
  }
</style>
