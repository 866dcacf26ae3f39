// The rules, replayed by code that shares nothing with the decisions and folds that wrote the log.
import type { Entry, EventType } from '#libs/domain/kernel/event';
import { agentRules } from './agents.js';
import { callRules } from './calls.js';
import { peopleRules } from './people.js';
import { revisionRules } from './revisions.js';
import { rolloutRules } from './rollouts.js';
import { runRules } from './runs.js';
import { trialRules } from './trials.js';
import type { Content, Rules, World } from './world.js';

/** An event of any other known type cannot move a pointer, a pin, an approval or the mode. */
const RULES: Rules = {
  ...revisionRules,
  ...rolloutRules,
  ...agentRules,
  ...peopleRules,
  ...runRules,
  ...callRules,
  ...trialRules,
};

export function hasRule(type: EventType): boolean {
  return type in RULES;
}

export function applyRules(world: World, event: Entry, content: Content): void {
  world.isUpgraded ||= event.version > 1;
  (RULES[event.type] as ((world: World, event: Entry, content: Content) => void) | undefined)?.(world, event, content);
}
