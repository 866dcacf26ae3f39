import { sameValue } from '#libs/configuration/normalise';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { type HashedLabels, isAnyGiven, relabel, sealLabels } from '../kernel/labels.js';
import { firstTick } from './cron.js';
import type { ScheduleSettings } from './schedule-events.js';
import type { Schedule } from './schedule-state.js';
import { tick } from './ticking.js';
import { requireFresh } from './wiring.js';

export const DEFAULT_TIME_ZONE = 'UTC';
const DEFAULTS = { timeZone: DEFAULT_TIME_ZONE, overlap: 'skip', catchUpSeconds: 3600, enabled: true } as const;

type Wanted = Partial<ScheduleSettings> & { input?: unknown; labels?: HashedLabels };

/** A staging copy's schedules never fire. */
function nextOf({ state, now }: Context, agent: string, settings: ScheduleSettings): string | null {
  const first = firstTick(settings, now);
  return settings.enabled && !findAgent(state, agent).staging ? new Date(first).toISOString() : null;
}

/** Returns the schedule's id. */
export function* createSchedule(
  context: Context,
  agent: string,
  { input, labels, ...wanted }: Wanted & { cron: string },
): Decision<string> {
  findAgent(context.state, agent);
  const [schedule, settings] = [context.newId(), { ...DEFAULTS, ...wanted }];
  const { hashes, seals } = sealLabels(context, labels);
  yield {
    type: 'ScheduleCreated',
    data: { schedule, agent, ...settings, next: nextOf(context, agent, settings), labels: hashes },
    seals: { input: sealIfGiven(context, input), ...seals },
  };
  return schedule;
}

/** A tick that has come, and that the scheduler has not reached yet, is not lost to a change or a removal. */
export function* changeSchedule(
  context: Context,
  current: Schedule,
  { input, labels, ...wanted }: Wanted,
  read?: number,
): Decision {
  requireFresh(current, 'schedule', read);
  const settings = { ...current.settings, ...wanted };
  if (input === undefined && !isAnyGiven(labels) && sameValue(settings, current.settings)) return;
  yield* tick(context, current.id);
  const { hashes, seals } = relabel(context, current.labels, labels);
  yield {
    type: 'ScheduleChanged',
    data: {
      schedule: current.id,
      agent: current.agent,
      ...settings,
      next: nextOf(context, current.agent, settings),
      labels: hashes,
    },
    seals: { input: sealIfGiven(context, input) ?? current.input, ...seals },
  };
}

export function* removeSchedule(context: Context, current: Schedule, read?: number): Decision {
  requireFresh(current, 'schedule', read);
  yield* tick(context, current.id);
  yield { type: 'ScheduleRemoved', data: { schedule: current.id, agent: current.agent } };
}
