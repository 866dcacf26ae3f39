import { agents } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf, Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { type RecordReader, type Records, scanAll, type State, type StateReader, table } from '../kernel/state.js';
import { isDue, setTimerOn, timers } from '../kernel/timers.js';
import { policyOf } from '../workspace/state.js';

export const RETENTION_TIMER = 'retention';
const ONLY = 'workspace';
const MINUTE = 60_000;
const DAY = 86_400_000;
const SHORTEST_WAIT = 10 * MINUTE;
/** A restart takes the quiet time before it for downtime, and each look leaves an entry that ends that time. */
const LONGEST_WAIT = 60 * MINUTE;

/** The events with which a run's age begins. A dropped trace has left spans, and no run. */
export const RECORDINGS = ['RunRequested', 'RunReported', 'TraceDropped'] as const;

/** The first recording in each minute of uptime, which stands still in downtime and in a leap of the clock. */
const marks = table<[minute: number], { minute: number; position: number }>('age_marks');
const lastMark = table<[], number>('last_age_mark');
const lastChange = table<[], number>('last_retention_change');

export type Progress = DataOf<'RetentionApplied'>['agents'][number];
const progress = table<[agent: string], Progress>('retention_progress');

function mark(state: State, { position }: Event): void {
  const minute = Math.floor(timeOn(state, 'uptime') / MINUTE);
  if (minute <= (state.get(lastMark, []) ?? -1)) return;
  state.put(lastMark, [], minute);
  state.put(marks, [minute], { minute, position });
  const isResting = state.get(lastChange, []) !== undefined && !state.get(timers, [RETENTION_TIMER, ONLY]);
  if (isResting && periodsIn(state).length > 0) lookAfter(state, LONGEST_WAIT);
}

function lookAfter(state: Records, milliseconds: number | null): void {
  const due = milliseconds === null ? undefined : timeOn(state, 'uptime') + milliseconds;
  setTimerOn('uptime', state, RETENTION_TIMER, ONLY, due);
}

function noteChange(state: Records, { position }: Event): void {
  state.put(lastChange, [], position);
  lookAfter(state, 0);
}

export const retentionFold: Fold<never, State> = {
  ...Object.fromEntries(RECORDINGS.map((type) => [type, mark])),
  PolicyChanged(state, event) {
    if (event.data.retainRunContentDays) noteChange(state, event);
  },
  SettingsChanged(state, event) {
    const { retainRunContentDays, legalHold } = event.data.settings;
    if (retainRunContentDays !== undefined || (legalHold === false && daysOf(state, event.data.agent)))
      noteChange(state, event);
  },
  RetentionApplied(state, { data }) {
    for (const each of data.agents) state.put(progress, [each.agent], each);
    lookAfter(state, data.nextSeconds === null ? null : data.nextSeconds * 1000);
  },
};

/** How long an agent's runs keep their content. Null is for good. */
function daysOf(state: RecordReader, agent: string): number | null {
  const { legalHold, retainRunContentDays } = state.get(agents, [agent])?.settings ?? {};
  return legalHold ? null : (retainRunContentDays ?? policyOf(state).retainRunContentDays);
}

function periodsIn(state: StateReader): { agent: string; days: number }[] {
  return [...scanAll(state, agents, [], ({ name }) => [name])].flatMap(({ name: agent }) => {
    const days = daysOf(state, agent);
    return days === null ? [] : { agent, days };
  });
}

/** What has aged of one agent's runs. */
export interface Aged extends Progress {
  days: number;
  /** Those that were recorded before this position. */
  before: number;
  /** How long it is until the next may follow. */
  wait: number;
}

export interface Sweep {
  now: number;
  head: number;
  agents: Aged[];
}

/** It asks in the writer's turn, since a leap of the clock goes on record only then. */
export function sweepDue(context: Context): Sweep | undefined {
  const { state, now, head } = context;
  if (!isDue(context, RETENTION_TIMER, ONLY)) return undefined;
  const aged = periodsIn(state).map(({ agent, days }): Aged => {
    const limit = timeOn(state, 'uptime', now) - days * DAY;
    const minute = Math.floor(limit / MINUTE);
    const [young] = state.scan(marks, [], 1, minute > 0 ? [minute - 1] : undefined);
    const wait = young ? (young.minute + 1) * MINUTE - limit : Infinity;
    const done = state.get(progress, [agent]) ?? { agent, through: 0, kept: [] };
    return { ...done, days, before: young?.position ?? head + 1, wait };
  });
  return { now, head, agents: aged };
}

/**
 * Whether the run that this event records has aged. A leap from before the period was set is not on record, and may
 * have been set right since, so the clock must agree.
 */
export function hasAged({ now }: Sweep, aged: Aged | undefined, { position, time, clock = time }: Event): boolean {
  const age = now - Date.parse(clock);
  return aged !== undefined && position < aged.before && (age < 0 || age >= aged.days * DAY);
}

/** A period or a hold has changed since the sweep began, so it must erase no more. */
export function isOutdated(state: StateReader, sweep: Sweep): boolean {
  return sweep.agents.some(({ agent, days }) => daysOf(state, agent) !== days);
}

/** Where nothing is left to age, no look follows until a run is recorded. */
export function* finishSweep(context: Context, sweep: Sweep, moved: Progress[], isCutShort: boolean): Decision {
  const present = sweepDue(context);
  if (!present) return;
  const keeps = present.agents.some(
    (aged) => (moved.find(({ agent }) => agent === aged.agent) ?? aged).kept.length > 0,
  );
  const wait = [...sweep.agents, ...present.agents].reduce(
    (least, aged) => Math.min(least, aged.wait),
    keeps ? LONGEST_WAIT : Infinity,
  );
  const seconds = wait === Infinity ? null : Math.ceil(Math.min(Math.max(wait, SHORTEST_WAIT), LONGEST_WAIT) / 1000);
  const goesOn = isCutShort || (context.state.get(lastChange, []) ?? 0) > sweep.head;
  yield { type: 'RetentionApplied', data: { agents: moved, nextSeconds: goesOn ? 0 : seconds } };
}
