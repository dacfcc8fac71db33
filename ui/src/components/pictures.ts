// A chart's SVG in the page, where it has the window's typeface and the theme's colours.
import type { Attachment } from 'svelte/attachments';

/** The colours of core's document/charts/canvas.rs, and what each becomes on a dark card. */
const DARK: Record<string, string> = {
  '#FFFFFF': '#1D232A',
  '#1F2933': '#E7EBEF',
  '#5F6B7A': '#A6B0BC',
  '#E4E7EB': '#323B46',
  '#D55E00': '#F5A04C',
  '#009E73': '#3FD6A5',
  '#17507F': '#C9E0F5',
  '#56B4E9': '#3B8FC7',
  '#8C6D31': '#CDB57A',
};

/** The core escapes every text in it, and the window's policy would run no script if it did not. */
export function drawing(svg: string, dark: boolean): Attachment {
  const swap = (whole: string, part: string, colour: string) => (DARK[colour] ? `${part}="${DARK[colour]}"` : whole);
  const themed = dark ? svg.replace(/(fill|stroke)="(#[0-9A-F]{6})"/g, swap) : svg;
  return (frame) => frame.replaceChildren(new DOMParser().parseFromString(themed, 'image/svg+xml').documentElement);
}
