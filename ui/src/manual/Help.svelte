<!-- The manual with its search, and beside it the self-test, the words and the keys. -->
<script lang="ts">
  import { Outline, Page, TextField } from '../components';
  import { capitalised } from '../phrases';
  import About from './About.svelte';
  import ManualPage from './ManualPage.svelte';
  import { PAGES } from './pages';

  let { path = 'guide/start.md' }: { path?: string } = $props();
  let [heading, search] = $state(['', '']);

  const words = $derived(search.toLowerCase().split(/\s+/));
  const found = $derived(PAGES.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word))));
  const entries = $derived([
    { value: 'about', label: 'Self-test, words and keys', group: 'This app' },
    ...found.map(({ path, title, part }) => ({ value: path, label: title, group: capitalised(part) })),
  ]);
  const page = $derived(PAGES.find((page) => page.path === path));
</script>

<Page title="Help" wide>
  {#snippet actions()}
    <div class="small" role="search">
      <TextField
        label="Find pages with these words"
        type="search"
        problem={found.length === 0 ? 'No page has them all.' : null}
        bind:value={search}
      />
    </div>
  {/snippet}
  <Outline label="The manual" {entries} bind:value={() => path, (chosen) => ([path, heading] = [chosen, ''])}>
    {#if page}<ManualPage {page} {heading} onlink={(to) => ({ path, heading } = to)} />{:else}<About />{/if}
  </Outline>
</Page>
