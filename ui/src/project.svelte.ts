// The open project, and the ways to open another.
import { announce } from './announcements.svelte';
import { asError, call, chooseFile, chooseSavePath } from './api';
import { allSaved } from './autosave.svelte';
import type { AppError, Project } from './bindings';
import { go } from './navigation.svelte';
import { currentRun } from './running.svelte';
import { unsaved } from './unsaved.svelte';

const PROJECT_FILES = [{ name: 'Evenhand projects', extensions: ['evenhand'] }];

class OpenProject {
  current = $state.raw<Project | null>(null);
  /** Why the last project could not be opened. */
  error = $state.raw<AppError | null>(null);

  async refresh(): Promise<void> {
    try {
      this.current = await call('project');
    } catch (cause) {
      this.error = asError(cause);
    }
  }

  open(path: string, create = false): Promise<void> {
    return this.#switch(() => call('open_project', { path, create }));
  }

  openExample(): Promise<void> {
    return this.#switch(() => call('open_example'), 'audits');
  }

  leaveExample(): Promise<void> {
    return this.#switch(() => call('leave_example'));
  }

  async #switch(open: () => Promise<Project>, screen: 'home' | 'audits' = 'home'): Promise<void> {
    if (unsaved.what !== null) return unsaved.before(() => void this.#switch(open, screen));
    if (currentRun()?.work.busy) {
      announce('An audit is running in this project. Pause it before you open another project.');
      return;
    }
    try {
      await allSaved();
      this.current = await open();
      this.error = null;
      currentRun()?.abandon();
      go(screen);
    } catch (cause) {
      this.error = asError(cause);
      go('home');
    }
  }

  async choose(): Promise<void> {
    const path = await chooseFile('Open a project', PROJECT_FILES);
    if (path) await this.open(path);
  }

  async create(): Promise<void> {
    const path = await chooseSavePath('Create a project', 'New project.evenhand', PROJECT_FILES);
    if (path) await this.open(path, true);
  }
}

export const project = new OpenProject();
