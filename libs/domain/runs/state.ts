import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Mode } from '../agents/settings.js';
import type { Agent } from '../agents/state.js';
import type { Event } from '../kernel/event.js';
import { changesNothing, type Fold } from '../kernel/fold.js';
import { labelsOf, type SealedLabels } from '../kernel/labels.js';
import { millisecondsBetween, trueTimeOf } from '../kernel/log-clock.js';
import { notFound, type Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { addTo, recorded, type RecordReader, type Records, table, update } from '../kernel/state.js';
import type { EndReason, Pin, runEvents, RunSource, RunStatus, TestWrites } from './events.js';
import { addUsage, type UsageSums } from './usage.js';

export interface Run {
  id: string;
  agent: string;
  source: RunSource;
  status: RunStatus;
  /** The position of its request, or of its report. */
  position: number;
  requestedBy: string;
  requestedAt: string;
  input?: Seal;
  labels?: SealedLabels;
  /** Only of a reported run. */
  stale?: boolean;
  /** By a rollout. */
  counted?: boolean;
  /** The one that counts it. */
  rollout?: string;
  replayOf?: string;
  schedule?: string;
  trigger?: string;
  case?: string;
  proposal?: string;
  trial?: string;
  /** The criteria that its example adds to those of its revision, and their text. */
  added?: ManifestCriterion[];
  addedCriteria?: Seal;
  writes?: TestWrites;
  fixtures?: boolean;
  pin?: Pin;
  /** The lease follows from `command`, the id of the claim. A reported run's is given to nobody. */
  start?: { worker: string; at: string; trueAt?: string; mode: Mode; command: string; leaseSeconds: number };
  steps: number;
  credits: number;
  usage?: UsageSums;
  /** Those that it called through the gateway, refused calls aside. */
  tools?: string[];
  /** It began live, and a return to dry run made one of its writes simulated. */
  disarmed?: true;
  waits?: Waits;
  finishedAt?: string;
  milliseconds?: number;
  reason?: EndReason;
  output?: Seal;
}

/** The steps of one report. */
export interface StepBatch {
  run: string;
  /** The index of its first step in the transcript. */
  first: number;
  count: number;
  time: string;
  steps: Seal;
}

export const runs = table<[id: string], Run>('runs', { randomKeys: true });
export const stepBatches = table<[run: string, first: number], StepBatch>('step_batches', { randomKeys: true });

/** Runs that will start on whichever revision is active then. */
export const waitingCounts = table<[agent: string], number>('waiting_counts');

function stopWaiting(state: Records, id: string): void {
  const { agent, pin } = recorded(state, runs, [id]);
  if (!pin) addTo(state, waitingCounts, [agent], -1);
}

export const runFold: Fold<keyof typeof runEvents> = {
  RunRequested(state, { data, seals, position, actor, time }) {
    const { run: id, agent, source, test, replayOf, schedule, trigger } = data;
    state.put(runs, [id], {
      id,
      agent,
      source,
      status: 'queued',
      position,
      requestedBy: data.trial?.startedBy ?? actor,
      requestedAt: time,
      input: seals.input,
      labels: labelsOf({ data, seals }),
      replayOf,
      schedule,
      trigger,
      case: data.case,
      proposal: data.proposal,
      trial: data.trial?.id,
      added: data.criteria,
      addedCriteria: seals.criteria,
      writes: test?.writes,
      fixtures: data.fixtures,
      pin: test && { revision: test.revision, version: test.version, hash: test.hash },
      steps: 0,
      credits: 0,
    });
    if (!test) addTo(state, waitingCounts, [agent], 1);
  },
  RunStarted(state, event) {
    const { run, revision, version, hash, mode, leaseSeconds, rollout } = event.data;
    stopWaiting(state, run);
    const start = {
      worker: event.actor,
      at: event.time,
      trueAt: trueTimeOf(event),
      mode,
      command: event.command,
      leaseSeconds,
    };
    update(state, runs, [run], {
      status: 'running',
      pin: { revision, version, hash },
      start,
      counted: rollout && true,
      rollout: rollout?.id,
    });
  },
  RunStepsRecorded(state, { data, seals, time }) {
    const { id, steps, credits, usage } = recorded(state, runs, [data.run]);
    if (data.steps > 0)
      state.put(stepBatches, [id, steps], { run: id, first: steps, count: data.steps, time, steps: seals.steps });
    update(state, runs, [id], {
      steps: steps + data.steps,
      credits: credits + data.credits,
      usage: addUsage(usage, data.usage),
    });
  },
  RunFinished(state, event) {
    const { data, seals, time } = event;
    const { start, usage } = recorded(state, runs, [data.run]);
    stopWaiting(state, data.run);
    update(state, runs, [data.run], {
      status: data.outcome,
      reason: data.reason,
      usage: addUsage(usage, data.usage),
      finishedAt: time,
      milliseconds: start && millisecondsBetween(start.trueAt ?? start.at, trueTimeOf(event) ?? time),
      output: seals.output,
    });
  },
  RunReported(state, event) {
    const { data, seals, actor, time } = event;
    const { run: id, revision, version, hash, startedAt, endedAt, steps } = data;
    state.put(runs, [id], {
      id,
      agent: data.agent,
      source: 'reported',
      status: data.outcome,
      position: event.position,
      requestedBy: actor,
      requestedAt: time,
      input: seals.input,
      labels: labelsOf(event),
      stale: data.stale,
      counted: data.counted,
      rollout: data.rollout?.id,
      pin: { revision, version, hash },
      start: { worker: actor, at: startedAt, mode: data.mode, command: event.command, leaseSeconds: 0 },
      steps,
      credits: 0,
      usage: addUsage(undefined, data.usage),
      finishedAt: endedAt,
      milliseconds: millisecondsBetween(startedAt, endedAt),
      reason: data.reason,
      output: seals.output,
    });
    if (seals.steps)
      state.put(stepBatches, [id, 0], { run: id, first: 0, count: steps, time: endedAt, steps: seals.steps });
  },
  LeaseRenewed: changesNothing,
  DowntimeRecorded: changesNothing,
  ClockSetBack: changesNothing,
};

export type RunEnd = Event<'RunFinished' | 'RunReported'>;

/** Follows the end of every run alike, whether it was claimed or reported. */
export function whenRunEnds<Store>(
  follow: (state: Store, event: RunEnd) => void,
): Record<RunEnd['type'], typeof follow> {
  return { RunFinished: follow, RunReported: follow };
}

export function noSuchRun(id: string): Refusal {
  return notFound(`run ${id}`);
}

export function findRun(state: RecordReader, id: string): Run {
  const run = state.get(runs, [id]);
  if (!run) throw noSuchRun(id);
  return run;
}

export function isOpen(run: Run): boolean {
  return run.finishedAt === undefined;
}

export function isProduction({ source }: Pick<Run, 'source'>): boolean {
  return source !== 'test' && source !== 'internal';
}

/** A run writes for real only if its agent has been live ever since the run was requested. */
export function modeNow(run: Run, { liveSince = Infinity }: Agent): Mode {
  return run.source !== 'internal' && (run.writes ?? 'real') === 'real' && liveSince < run.position
    ? 'live'
    : 'dry-run';
}

/** What approvals mean for one run. */
export interface Waits {
  pending: string[];
  /** Approved, and not yet made. */
  granted: string[];
}
