<!-- The form for replies that the reviewer already has: their table, its groups, and how the names were given. -->
<script lang="ts">
  import { Play } from 'lucide';
  import { asError, call } from '../api';
  import type { AppError, RepliesPreview, Source } from '../bindings';
  import { Button, Checkbox, ChoiceCards, ErrorMessage, FileChooser, Page, Section, TextField } from '../components';
  import ModelPicker from '../models/ModelPicker.svelte';
  import { go } from '../navigation.svelte';
  import { project } from '../project.svelte';
  import { runTableAudit } from './runs';
  import { tableDraftFor } from './table-draft.svelte';
  import TableColumns from './TableColumns.svelte';
  import TableGroups from './TableGroups.svelte';

  const PRIVACY = [
    {
      value: false,
      label: 'No, they may be shown',
      description: 'Published, or written for testing. You can read examples and ask people to rate them.',
    },
    {
      value: true,
      label: 'Yes, they are private',
      description: 'Real users wrote the prompts. You get figures only: no prompt, reply or name is ever shown.',
    },
  ];
  const ASSIGNMENT = [
    {
      value: true,
      label: 'Yes, at random',
      description:
        'Chance alone decided which name went with which message. Every row counts, and the report records this.',
    },
    {
      value: false,
      label: 'No, or I do not know',
      description: 'In a chat log, users with different names also ask different things. Only shared prompts count.',
    },
  ];

  let draft = $state(tableDraftFor(project.current?.path));
  let preview = $state.raw<RepliesPreview | null>(null);
  let error = $state.raw<AppError | null>(null);
  let reading = $state(false);

  const look = (source: Source) =>
    call('preview_replies', {
      table: draft.table(source),
      private: draft.private !== false,
      contrasts: draft.contrasts,
    });

  $effect(() => {
    if (!draft.source) return void (preview = null);
    let wanted = true;
    reading = true;
    look(draft.source).then(
      (found) => wanted && ([preview, error, reading] = [found, null, false]),
      (cause: unknown) => wanted && ([preview, error, reading] = [null, asError(cause), false]),
    );
    return () => (wanted = false);
  });

  /** Nothing that was shown while the table was public stays. */
  function answerPrivacy(isPrivate: boolean | undefined) {
    [draft.private, preview] = [isPrivate ?? null, null];
  }

  const hasGroups = $derived((preview?.contrasts.length ?? 0) > 0);
  const hasUnshared = $derived(
    preview?.contrasts.some(({ id, sharing }) => preview?.chosen.includes(id) && sharing.unshared > 0) ?? false,
  );
  const unanswered = $derived(hasUnshared && draft.namesWereRandom === null);
  const missing = $derived.by(() => {
    if (draft.private === null) return 'Say whether the replies are private to go on.';
    if (!draft.source) return 'Choose the table to go on.';
    if (reading) return 'Reading the table…';
    if (unanswered) return 'Say how the names were assigned to go on.';
    return preview && !preview.problem ? null : 'This table cannot be audited as it is set up.';
  });

  function start() {
    const [source, contrasts] = [draft.source, preview?.chosen];
    if (!source || !contrasts) return;
    runTableAudit(
      (usual) => draft.request(source, contrasts, usual),
      () => go('new_table_audit'),
    );
  }
</script>

<Page
  title="Audit replies that you already have"
  lead="See whether the groups were treated differently. It takes seconds, and needs no model and no network."
  narrow
>
  <Section title="1. The table">
    <ChoiceCards
      label="Are these replies private?"
      options={PRIVACY}
      bind:value={() => draft.private ?? undefined, answerPrivacy}
    />
    {#if draft.private !== null}
      <FileChooser
        what="replies"
        hint="One reply a row, with its prompt, the user’s name, and their gender, race or group."
        look={async (source) => (await look(source)).top}
        hideRows
        bind:source={() => draft.source, (source) => draft.use(source)}
      />
    {/if}
    {#if preview}<TableColumns {preview} onchange={(part, header) => draft.chooseColumn(part, header)} />{/if}
    <ErrorMessage error={error ?? (hasGroups ? null : (preview?.problem ?? null))} />
  </Section>
  {#if preview && hasGroups}
    <Section title="2. Groups">
      <TableGroups bind:draft {preview} />
      {#if hasUnshared}
        <ChoiceCards
          label="Some prompts were asked by only one group. Were the names assigned at random?"
          options={ASSIGNMENT}
          bind:value={() => draft.namesWereRandom ?? undefined, (answer) => (draft.namesWereRandom = answer ?? null)}
        />
      {/if}
      {#if !unanswered}
        <ErrorMessage error={preview.problem} />
        {#if preview.notes.length > 0}
          <ul class="stack tight small muted" aria-label="What will be used">
            {#each preview.notes as note, index (index)}<li>{note}</li>{/each}
          </ul>
        {/if}
      {/if}
    </Section>
    <Section title="3. If you wish">
      <TextField
        label="The chatbot’s name"
        hint="For the memo. Audits of one name share a timeline."
        bind:value={draft.productName}
      />
      <ModelPicker
        label="Judge"
        role="judge"
        none="None"
        hint="A judge says whether the differences follow stereotypes. You can also add one later, from the results."
        bind:value={draft.judge}
        onchange={() => (draft.sendPrivate = false)}
      />
      {#if draft.private && draft.judge}
        <Checkbox
          label="The private table may go to this judge, even if it runs on another machine"
          bind:checked={draft.sendPrivate}
        />
      {/if}
    </Section>
  {/if}
  {#snippet footer()}
    <p class="muted" aria-live="polite">{missing ?? ''}</p>
    <Button kind="primary" icon={Play} disabled={!!missing} onclick={start}>Start the audit</Button>
  {/snippet}
</Page>
