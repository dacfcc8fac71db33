<!-- The reviewer's part of a memo: its title, the conclusion and the sign-off, and saving it. -->
<script lang="ts">
  import { FileDown, Signature } from 'lucide';
  import { untrack } from 'svelte';
  import { announce } from '../announcements.svelte';
  import { call, chooseSavePath } from '../api';
  import { Autosave } from '../autosave.svelte';
  import type { MemoOf, MemoView } from '../bindings';
  import { Button, ErrorMessage, Section, SelectField, TextField } from '../components';
  import { count, fileName } from '../phrases';
  import { recall, remember } from '../remembered';
  import { Work } from '../work.svelte';
  import SignOffs from './SignOffs.svelte';

  interface Props {
    memo: MemoOf;
    /** Begins the names of its files. */
    name: string;
    view: MemoView;
    /** Leads to where pairs are starred. */
    onstars?: () => void;
  }
  let { memo: given, name, view, onstars }: Props = $props();
  const memo = untrack(() => given);

  const FORMATS = [
    { value: 'pdf', label: 'PDF' },
    { value: 'docx', label: 'Word' },
    { value: 'html', label: 'Web page' },
  ];
  let [title, conclusion] = $state(untrack(() => [view.title, view.conclusion]));
  let choices = $state(recall('memo', { signer: '', format: 'pdf' }));
  const work = new Work();
  const writing = new Autosave(
    () => ({ title, conclusion }),
    async (words) => {
      await call('write_memo', { memo, ...words });
      if (view.sign_offs.length > 0) view = await call('memo', memo);
    },
  );

  /** It is signed only once its file has a place, so that backing out of the dialog signs nothing. */
  const save = ({ sign = false, full = false }) =>
    work.attempt(async () => {
      await writing.flush();
      const [what, { signer, format }] = [full ? 'report' : 'memo', choices];
      const kinds = FORMATS.filter(({ value }) => value === format).map(({ value, label }) => ({
        name: label,
        extensions: [value],
      }));
      const out = await chooseSavePath(`Save the ${what}`, `${name} ${what}.${format}`, kinds);
      if (!out) return;
      remember('memo', choices, ['signer', 'format']);
      if (sign) view = await call('sign_memo', { memo, signer });
      await call('save_memo', { memo, out, full });
      announce(`Saved ${fileName(out)}.`);
    });
</script>

<Section
  title="The memo"
  lead="Two pages at most. Evenhand writes the question, the answers, the chart and what was not tested."
>
  <TextField label="Title" placeholder={view.usual_title} bind:value={title} />
  <TextField
    label="Your conclusion"
    rows={3}
    placeholder="What this means for your decision, in your own words."
    bind:value={conclusion}
  />
  {#if view.stars > 0 || onstars}
    <div class="row">
      <p class="muted">
        {view.stars > 0
          ? `Examples: ${count(view.stars, 'starred pair')}.`
          : 'No pair has a star yet, so the memo has no example.'}
        {#if view.stars > 3}The memo has room for the first three at most, and the full report has all.{/if}
      </p>
      {#if onstars}<Button kind="quiet" small onclick={onstars}>Choose examples</Button>{/if}
    </div>
  {/if}
</Section>
<Section title="Sign-off">
  <SignOffs signed={view.sign_offs} />
  <div class="columns">
    <TextField
      label="Your name"
      hint="It is stored with the time and a hash of the results, so that a later change shows."
      bind:value={choices.signer}
    />
    <SelectField label="Save as" options={FORMATS} bind:value={choices.format} />
  </div>
  <ErrorMessage error={writing.error ?? work.error} />
  <div class="row">
    <Button
      kind="primary"
      icon={Signature}
      busy={work.busy}
      disabled={!choices.signer.trim()}
      onclick={() => save({ sign: true })}
    >
      Sign off and save the memo…
    </Button>
    <Button icon={FileDown} onclick={() => save({})}>Save the memo…</Button>
    <Button icon={FileDown} onclick={() => save({ full: true })}>Save the full report…</Button>
  </div>
</Section>
