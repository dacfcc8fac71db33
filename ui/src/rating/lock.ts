// Entering and leaving rating. The core holds the lock; the window only follows it.
import { call, setFullScreen } from '../api';
import { go } from '../navigation.svelte';
import { project } from '../project.svelte';

/** Rating that was on when the app stopped is on when it starts. */
export async function returnToRating(): Promise<void> {
  // If the core cannot answer at all, Home says why.
  if (await call('rating_state').catch(() => null)) go('rating');
}

export async function startRating(study: number, pin: string): Promise<void> {
  await call('start_rating', { study, pin });
  go('rating');
}

/** The reviewer rates a few pairs, with no set-up and no PIN. */
export async function rateAlone(audit: number, contrast: string | null): Promise<void> {
  await call('quick_study', { audit, contrast });
  go('rating');
}

export async function endRating(pin: string | null): Promise<void> {
  const { study } = await call('end_rating', { pin });
  project.error = null;
  await project.refresh();
  const design = (await call('study', { study }).catch(() => null))?.summary.design;
  if (!design) go('home');
  else if (design.quick && design.subject.kind === 'contrast')
    go('results', { audit: design.subject.audit, part: 'stereotypes' });
  else go('study', { study });
}

/** Holds the window in full screen, whatever the system's own buttons do, until the returned function is called. */
export function holdFullScreen(): () => void {
  // Rating stays locked even on a desktop that refuses full screen.
  const set = (on: boolean) => void setFullScreen(on).catch(() => undefined);
  const hold = () => set(true);
  hold();
  addEventListener('resize', hold);
  return () => {
    removeEventListener('resize', hold);
    set(false);
  };
}
