// The manual: the files of docs/, which the build puts inside the app.
import { Marked } from 'marked';

const DOCS = '../../../docs/';
const files = import.meta.glob<string>('../../../docs/{guide,reference,method}/*.md', {
  query: '?raw',
  import: 'default',
  eager: true,
});
const pictures = import.meta.glob<string>('../../../docs/images/*.png', {
  query: '?url',
  import: 'default',
  eager: true,
});
const [contents = ''] = Object.values(
  import.meta.glob<string>('../../../docs/README.md', { query: '?raw', import: 'default', eager: true }),
);

export interface ManualPage {
  /** Within docs/, as "guide/start.md". */
  path: string;
  title: string;
  part: string;
  text: string;
}

/** In the order of docs/README.md. */
export const PAGES: ManualPage[] = [...contents.matchAll(/\[(.+?)\]\(((\w+)\/[\w-]+\.md)\)/g)].map(
  ([, title = '', path = '', part = '']) => ({ path, title, part, text: files[DOCS + path] ?? '' }),
);

/** The page and the heading that a link on `from` leads to. */
export function follow(from: string, link: string): { path: string; heading: string } {
  const { pathname, hash } = new URL(link, `manual:/${from}`);
  return { path: pathname.slice(1), heading: hash.slice(1) };
}

/** As GitHub names a heading, so that one link serves both. */
export function anchor(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
}

/** The pages are Evenhand's own, so their HTML can be trusted. */
export function htmlOf({ path, text }: ManualPage): string {
  return new Marked({
    walkTokens(token) {
      if (token.type === 'image') token.href = pictures[DOCS + follow(path, String(token.href)).path] ?? '';
      // The screen has the first level.
      if (token.type === 'heading') token.depth = Number(token.depth) + 1;
    },
  }).parse(text, { async: false });
}
