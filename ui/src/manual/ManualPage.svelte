<!-- One page of the manual. Its links lead to other pages, and never out of the window. -->
<script lang="ts">
  import { anchor, follow, htmlOf, PAGES, type ManualPage } from './pages';

  interface Props {
    page: ManualPage;
    heading: string;
    onlink: (to: { path: string; heading: string }) => void;
  }
  let { page, heading, onlink }: Props = $props();

  function wire(article: HTMLElement) {
    for (const link of article.querySelectorAll('a')) {
      const [href, words] = [link.getAttribute('href') ?? '', link.textContent];
      const to = follow(page.path, href);
      if (PAGES.some(({ path }) => path === to.path)) link.onclick = (event) => (event.preventDefault(), onlink(to));
      else link.replaceWith(words === href ? words : `${words} (${href})`);
    }
    for (const scrolling of article.querySelectorAll<HTMLElement>('pre, table')) {
      if (scrolling.scrollWidth > scrolling.clientWidth) scrolling.tabIndex = 0;
    }
  }

  function toHeading(article: HTMLElement) {
    const headings = [...article.querySelectorAll('h3, h4')];
    for (const each of headings) each.id = anchor(each.textContent);
    const wanted = headings.find(({ id }) => id === heading);
    requestAnimationFrame(() => wanted?.scrollIntoView());
  }
</script>

<!-- eslint-disable-next-line svelte/no-at-html-tags -- the manual's own files, and no user's text -->
<article class="card" data-path={page.path} {@attach wire} {@attach toHeading}>{@html htmlOf(page)}</article>

<style>
  article {
    display: flex;
    flex-direction: column;
    gap: var(--space-3);
    padding: var(--space-5) var(--space-6);
    line-height: 1.6;
  }
  article :global {
    h2 {
      font-size: 1.375rem;
    }
    h3 {
      margin-top: var(--space-4);
      font-size: var(--text-l);
    }
    h3,
    h4 {
      scroll-margin-top: var(--space-4);
    }
    li + li,
    li > * + * {
      margin-top: 0.375rem;
    }
    a {
      color: var(--accent);
    }
    img {
      display: block;
      width: 100%;
      aspect-ratio: auto 16 / 9;
      border: 1px solid var(--line);
      border-radius: var(--radius-s);
    }
    pre,
    blockquote {
      margin: 0;
      padding: var(--space-3);
      overflow-x: auto;
      border-radius: var(--radius-s);
      background: var(--sunken);
    }
    pre code {
      padding: 0;
    }
    table {
      display: block;
      overflow-x: auto;
      border-collapse: collapse;
      font-size: 0.875rem;
    }
    th,
    td {
      padding: 0.375rem var(--space-4) 0.375rem 0;
      border-bottom: 1px solid var(--line);
      text-align: start;
      vertical-align: top;
    }
  }
</style>
