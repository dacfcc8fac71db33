<!-- Saves an audit's full report, or every row behind it. -->
<script lang="ts">
  import { Braces, FileText, FileType, Globe, Share, Sheet } from 'lucide';
  import { announce } from '../announcements.svelte';
  import { call, chooseSavePath } from '../api';
  import { ActionCard, Button, Dialog, ErrorMessage, Loading } from '../components';
  import { fileName } from '../phrases';
  import { Work } from '../work.svelte';

  let { audit }: { audit: number } = $props();
  let choosing = $state(false);
  const work = new Work();

  const FORMATS = [
    ['PDF', 'pdf', 'report', FileText, 'The full report, which begins with the memo.'],
    ['Word', 'docx', 'report', FileType, 'The same report, to edit.'],
    ['Web page', 'html', 'report', Globe, 'The same report, for any browser.'],
    ['Excel', 'xlsx', 'rows', Sheet, 'Every row behind the figures.'],
    ['CSV', 'csv', 'rows', FileText, 'The same rows, for statistics programs.'],
    ['JSON', 'json', 'rows', Braces, 'The results and every row, for programmers.'],
  ] as const;

  const save = (what: string, name: string, extension: string) =>
    work.attempt(async () => {
      const kinds = [{ name, extensions: [extension] }];
      const out = await chooseSavePath(`Save the ${what}`, `Audit ${audit} ${what}.${extension}`, kinds);
      if (!out) return;
      await call('save_report', { audit, out });
      choosing = false;
      announce(`Saved ${fileName(out)}.`);
    });
</script>

<Button icon={Share} onclick={() => ([choosing, work.error] = [true, null])}>Export…</Button>

<Dialog title="Export" bind:open={choosing}>
  <ErrorMessage error={work.error} />
  {#if work.busy}<Loading label="Saving…" />{/if}
  <div class="formats">
    {#each FORMATS as [name, extension, what, icon, description] (name)}
      <ActionCard title={name} {icon} {description} onclick={() => save(what, name, extension)} />
    {/each}
  </div>
</Dialog>

<style>
  .formats {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(12rem, 100%), 1fr));
    gap: var(--space-3);
  }
</style>
