import type { Manifest } from '#libs/configuration/candidate';
import type { RunLimits } from '#libs/configuration/schema';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import {
  addTo,
  recorded,
  type RecordReader,
  type Records,
  scanAll,
  type State,
  type StateReader,
  table,
  update,
} from '../kernel/state.js';
import { setTimerOn, timers } from '../kernel/timers.js';
import { versions } from '../revisions/state.js';
import { isProduction, type Run, runs } from './state.js';

export const DEADLINE_TIMER = 'run-deadline';

/** A worker's hold on a run in flight. */
export interface Lease {
  agent: string;
  run: string;
  seconds: number;
  /** The position of the claim, or of the last heartbeat, outage or end of a wait for approval on the log. */
  position: number;
  /** In elapsed time. */
  renewedAt?: number;
  /** While its run waits for an approval: what is left of its seconds, in milliseconds. */
  left?: number;
}

export const leases = table<[agent: string, run: string], Lease>('leases');
export const productionInFlight = table<[agent: string], number>('production_in_flight');
const leaseCount = table<[], number>('lease_count');

/** Of one agent, or of all. */
export function openLeases(state: StateReader, agent?: string): Lease[] {
  return [...scanAll(state, leases, agent === undefined ? [] : [agent], (lease) => [lease.agent, lease.run])];
}

export function hasOpenLeases(state: RecordReader): boolean {
  return (state.get(leaseCount, []) ?? 0) > 0;
}

export function pinnedManifest(state: RecordReader, { id, agent, pin }: Run): Manifest {
  if (!pin) throw new Error(`Run ${id} is not pinned yet`);
  return recorded(state, versions, [agent, pin.revision, pin.version]).manifest;
}

/** The reviser is not held to the limits of the agent that it works on. */
export function limitsOf(state: RecordReader, run: Run): RunLimits {
  return run.pin && run.source !== 'internal' ? pinnedManifest(state, run).limits : {};
}

/** A wait for approval stops the deadline, and the worker gets a whole lease from its end. */
function followWait(state: Records, event: Event<'ApprovalRequested' | 'ApprovalGranted' | 'ApprovalDenied'>): void {
  const { id, agent, status } = recorded(state, runs, [event.data.run]);
  const [now, deadline] = [timeOn(state, 'uptime'), state.get(timers, [DEADLINE_TIMER, id])];
  const left = deadline ? deadline.due - now : recorded(state, leases, [agent, id]).left;
  const isWaiting = status === 'awaiting-approval';
  setTimerOn('uptime', state, DEADLINE_TIMER, id, isWaiting || left === undefined ? undefined : now + left);
  update(state, leases, [agent, id], isWaiting ? { left } : { position: event.position });
}

/** Leases are not timed by the due index. One timer with no job says that they are owed a watcher. */
function countLeases(state: Records, change: number): void {
  const count = (state.get(leaseCount, []) ?? 0) + change;
  state.put(leaseCount, [], count);
  if (count === 0 || count === change) setTimerOn('clock', state, 'leases', 'open', count === 0 ? undefined : 0);
}

export const inFlightFold: Fold<never, State> = {
  RunStarted(state, { data: { agent, run: id, leaseSeconds }, position }) {
    const run = recorded(state, runs, [id]);
    state.put(leases, [agent, id], { agent, run: id, seconds: leaseSeconds, position });
    countLeases(state, 1);
    if (isProduction(run)) addTo(state, productionInFlight, [agent], 1);
    const { seconds } = limitsOf(state, run);
    if (seconds) setTimerOn('uptime', state, DEADLINE_TIMER, id, timeOn(state, 'uptime') + seconds * 1000);
  },
  ApprovalRequested: followWait,
  ApprovalGranted: followWait,
  ApprovalDenied: followWait,
  LeaseRenewed: (state, { data, position }) =>
    update(state, leases, [data.agent, data.run], { position, renewedAt: timeOn(state, 'elapsed') }),
  DowntimeRecorded(state, { data, position }) {
    if (data.outage) for (const { agent, run } of openLeases(state)) update(state, leases, [agent, run], { position });
  },
  RunFinished(state, { data }) {
    const run = recorded(state, runs, [data.run]);
    if (!run.start) return;
    state.delete(leases, [run.agent, run.id]);
    countLeases(state, -1);
    if (isProduction(run)) addTo(state, productionInFlight, [run.agent], -1);
    if (limitsOf(state, run).seconds) setTimerOn('uptime', state, DEADLINE_TIMER, run.id, undefined);
  },
};
