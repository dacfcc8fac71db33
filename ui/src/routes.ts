// Every screen, by the name that `go` takes. A feature lists its screens in its own folder and adds one line here.
import { chatbotRoutes } from './chatbot/routes';
import { homeRoutes } from './home/routes';
import Help from './manual/Help.svelte';
import { modelRoutes } from './models/routes';
import type { Route } from './navigation.svelte';
import { promptRoutes } from './prompts/routes';
import { ratingRoutes } from './rating/routes';
import { rewardRoutes } from './reward/routes';
import Running from './shell/Running.svelte';
import { studyRoutes } from './study/routes';

export const routes = {
  running: { screen: Running, section: 'audits' },
  help: { screen: Help, section: 'help' },
  ...homeRoutes,
  ...chatbotRoutes,
  ...promptRoutes,
  ...rewardRoutes,
  ...studyRoutes,
  ...ratingRoutes,
  ...modelRoutes,
} as const satisfies Record<string, Route>;
