import { agents } from '../agents/state.js';
import { Backlog, type Waiting } from '../kernel/backlog.js';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type RecordReader, type State, table } from '../kernel/state.js';
import { setTimerOn } from '../kernel/timers.js';
import { RunSource } from './events.js';
import { type Run, runs } from './state.js';

export const PATIENCE_TIMER = 'patience';

/** An agent's runs stand in a lane for each source. Tests have two, since a pause holds only those that may write. */
export type LaneKind = Exclude<RunSource, 'test'> | 'real-test' | 'simulated-test';

/** A run of another kind starts in the command that requests it. */
export const LANE_KINDS: readonly LaneKind[] = ['api', 'schedule', 'webhook', 'real-test', 'simulated-test'];

export interface Lane {
  agent: string;
  kind: LaneKind;
}

export interface WaitingRun extends Waiting, Lane {
  /** When it was requested, on a clock that stands still in downtime and while a pause holds its lane. */
  from: number;
}

export const waitingRuns = new Backlog<WaitingRun>('waiting_runs', RunSource.options, ({ kind }) => sourceOf(kind));

/** In milliseconds of uptime: how long an agent has been paused, and when the present pause began. */
const pauses = table<[agent: string], { total: number; since?: number }>('pauses');

export function laneOf(run: Pick<Run, 'agent' | 'source' | 'writes'>): Lane {
  const kind = run.source !== 'test' ? run.source : run.writes === 'simulated' ? 'simulated-test' : 'real-test';
  return { agent: run.agent, kind };
}

export function sourceOf(kind: LaneKind): RunSource {
  return kind === 'real-test' || kind === 'simulated-test' ? 'test' : kind;
}

export function laneName({ agent, kind }: Lane): string {
  return `${agent}/${kind}`;
}

function pausesOf(state: RecordReader, { agent, kind }: Lane): { total: number; since?: number } {
  return (kind === 'simulated-test' ? undefined : state.get(pauses, [agent])) ?? { total: 0 };
}

/** When a run's patience ends, in uptime. Undefined while a pause holds it. */
function expiryOf(state: RecordReader, run: WaitingRun): number | undefined {
  const paused = pausesOf(state, run);
  if (paused.since !== undefined) return undefined;
  const { patienceSeconds } = recorded(state, agents, [run.agent]).settings;
  return run.from + patienceSeconds * 1000 + paused.total;
}

/** A lane's runs expire in their order, so only its first has a timer, and a pause moves only that. */
function setPatienceTimer(state: State, lane: string): void {
  const first = waitingRuns.next(state, lane);
  setTimerOn('uptime', state, PATIENCE_TIMER, lane, first && expiryOf(state, first));
}

function setPatienceTimers(state: State, { data: { agent } }: { data: { agent: string } }): void {
  for (const kind of LANE_KINDS) setPatienceTimer(state, laneName({ agent, kind }));
}

function placeOf(run: Run): Waiting {
  return { lane: laneName(laneOf(run)), rank: 0, since: run.position, id: run.id };
}

function stopWaiting(state: State, run: Run): void {
  const place = placeOf(run);
  waitingRuns.remove(state, place);
  setPatienceTimer(state, place.lane);
}

function beginWaiting(state: State, { data }: Event<'RunRequested'>): void {
  const run = recorded(state, runs, [data.run]);
  const [lane, place] = [laneOf(run), placeOf(run)];
  const { total, since = timeOn(state, 'uptime') } = pausesOf(state, lane);
  waitingRuns.add(state, { from: since - total, ...place, ...lane });
  if (waitingRuns.next(state, place.lane)?.id === run.id) setPatienceTimer(state, place.lane);
}

export const waitingFold: Fold<never, State> = {
  RunRequested: beginWaiting,
  RunStarted: (state, { data }) => stopWaiting(state, recorded(state, runs, [data.run])),
  RunFinished(state, { data }) {
    const run = recorded(state, runs, [data.run]);
    if (!run.start) stopWaiting(state, run);
  },
  AgentPaused(state, event) {
    const { agent } = event.data;
    state.put(pauses, [agent], { total: state.get(pauses, [agent])?.total ?? 0, since: timeOn(state, 'uptime') });
    setPatienceTimers(state, event);
  },
  AgentResumed(state, event) {
    const now = timeOn(state, 'uptime');
    const { total, since = now } = recorded(state, pauses, [event.data.agent]);
    state.put(pauses, [event.data.agent], { total: total + now - since });
    setPatienceTimers(state, event);
  },
  SettingsChanged: setPatienceTimers,
};
