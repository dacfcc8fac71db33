// What a figure asks the explorer to show.
import type { Lens } from '../bindings';

export type Choices = Lens['choices'];

/** `label` names the figure. */
export type OpenReplies = (choices: Choices, label: string) => void;
