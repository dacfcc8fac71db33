// The one transport: requests to the core, and what the window borrows from the operating system.
import { invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import { getCurrentWebview } from '@tauri-apps/api/webview';
import { getCurrentWindow } from '@tauri-apps/api/window';
import { open, save } from '@tauri-apps/plugin-dialog';
import type { AppError, Progress, Requests } from './bindings';

export type RequestName = keyof Requests;
export type Input<Name extends RequestName> = Requests[Name]['input'];
export type Output<Name extends RequestName> = Requests[Name]['output'];

const POLL_MS = 250;

/** Gives anything thrown the shape that the window shows. */
export function asError(cause: unknown): AppError {
  if (typeof cause === 'object' && cause !== null && 'next_step' in cause) return cause as AppError;
  return {
    kind: 'failure',
    code: 'internal',
    message: `Evenhand met a fault of its own (${String(cause)}).`,
    next_step: 'Your stored work is safe. Try again, and report this message if it comes back.',
  };
}

async function send<Name extends RequestName>(name: Name, input: unknown, job: string | null): Promise<Output<Name>> {
  try {
    return await invoke('call', { name, input: input ?? null, job });
  } catch (cause) {
    throw asError(cause);
  }
}

/** Rejects with an AppError. A request that takes nothing needs no second argument. */
export function call<Name extends RequestName>(
  name: Name,
  ...[input]: null extends Input<Name> ? [input?: Input<Name>] : [input: Input<Name>]
): Promise<Output<Name>> {
  return send(name, input, null);
}

export interface Job<Result> {
  /** Rejects with the code `cancelled` after `cancel`. */
  result: Promise<Result>;
  cancel: () => void;
}

let jobsStarted = 0;

/** Starts a long request. Screens usually reach this through `Work`. */
export function startJob<Name extends RequestName>(
  name: Name,
  input: Input<Name>,
  onProgress: (progress: Progress) => void,
): Job<Output<Name>> {
  const job = `${Date.now()}-${++jobsStarted}`;
  let [ended, cancelled] = [false, false];
  const poll = async () => {
    // Repeated, since a cancel can overtake the request that it is meant for.
    if (cancelled) await call('cancel_job', { job });
    const progress = await call('job_progress', { job });
    if (progress && !ended) onProgress(progress);
  };
  const timer = setInterval(() => void poll(), POLL_MS);
  const result = send(name, input, job)
    .catch(async (error: unknown) => {
      // The last progress names the audit that waits for a batch.
      await poll();
      throw error;
    })
    .finally(() => {
      ended = true;
      clearInterval(timer);
    });
  const cancel = () => {
    cancelled = true;
    void poll();
  };
  return { result, cancel };
}

export interface FileKind {
  name: string;
  /** Without the dot. */
  extensions: string[];
}

export const TABLE_FILES: FileKind[] = [
  {
    name: 'Tables and text',
    extensions: ['csv', 'tsv', 'xlsx', 'xls', 'ods', 'json', 'jsonl', 'ndjson', 'parquet', 'txt'],
  },
  { name: 'All files', extensions: ['*'] },
];

export const REPORT_FILES: FileKind[] = [
  { name: 'PDF', extensions: ['pdf'] },
  { name: 'Word', extensions: ['docx'] },
  { name: 'Web page', extensions: ['html'] },
];

/** Each chooser gives null if the user backs out. */
export function chooseFile(title: string, kinds: FileKind[] = TABLE_FILES): Promise<string | null> {
  return open({ title, filters: kinds });
}

export function chooseFiles(title: string, kinds: FileKind[]): Promise<string[] | null> {
  return open({ title, filters: kinds, multiple: true });
}

export function chooseFolder(title: string): Promise<string | null> {
  return open({ title, directory: true });
}

/** A name typed without one of the extensions is offered again with the first, so that no file is replaced unasked. */
export async function chooseSavePath(title: string, suggestedName: string, kinds: FileKind[]): Promise<string | null> {
  const extensions = kinds.flatMap((kind) => kind.extensions);
  const fits = (path: string) => extensions.some((extension) => path.toLowerCase().endsWith(`.${extension}`));
  let path = await save({ title, defaultPath: suggestedName.replace(/[\\/:*?"<>|]+/g, '-'), filters: kinds });
  while (path !== null && extensions.length > 0 && !fits(path)) {
    path = await save({ title, defaultPath: `${path}.${extensions[0]}`, filters: kinds });
  }
  return path;
}

export function setFullScreen(on: boolean): Promise<void> {
  return getCurrentWindow().setFullscreen(on);
}

/** Each `on…` function returns the function that stops it, as `$effect` expects. */
function stopper(listening: Promise<() => void>): () => void {
  return () => void listening.then((stop) => stop());
}

/** While this listens, the window closes only when `close` is called. */
export function onCloseRequested(handle: (close: () => void) => void): () => void {
  const window = getCurrentWindow();
  return stopper(
    window.onCloseRequested((event) => {
      event.preventDefault();
      handle(() => void window.destroy());
    }),
  );
}

export interface FileDrag {
  phase: 'over' | 'drop' | 'leave';
  paths: string[];
  /** In CSS pixels. */
  x: number;
  y: number;
}

export function onFileDrag(handle: (drag: FileDrag) => void): () => void {
  return stopper(
    getCurrentWebview().onDragDropEvent(({ payload }) => {
      const { x, y } = 'position' in payload ? payload.position.toLogical(devicePixelRatio) : { x: 0, y: 0 };
      const phase = payload.type === 'enter' ? 'over' : payload.type;
      handle({ phase, paths: 'paths' in payload ? payload.paths : [], x, y });
    }),
  );
}

/** `item` is an id from the native menu in src-tauri/src/menu.rs. */
export function onMenu(handle: (item: string) => void): () => void {
  return stopper(listen<string>('menu', ({ payload }) => handle(payload)));
}

/** From the menu of recent projects, or from macOS after a double click. */
export function onOpenProject(handle: (path: string) => void): () => void {
  return stopper(listen<string>('open-project', ({ payload }) => handle(payload)));
}
