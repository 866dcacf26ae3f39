import type { Manifest } from '#libs/configuration/candidate';
import type { RunLimits } from '#libs/configuration/schema';
import { waitedMilliseconds } from '../approvals/waiting.js';
import type { Event } from '../events.js';
import type { Fold } from '../fold.js';
import { versions } from '../revisions/state.js';
import {
  addTo,
  type RecordReader,
  type Records,
  recorded,
  scanAll,
  type StateReader,
  table,
  update,
} from '../state.js';
import { setTimer } from '../timers/state.js';
import { isProduction, type Run, runs } from './state.js';

export const DEADLINE_TIMER = 'run-deadline';

/** A worker's hold on a run in flight. */
export interface Lease {
  agent: string;
  run: string;
  seconds: number;
  /** The position of the claim, or of the last heartbeat or end of a wait for approval on the log. */
  position: number;
  renewedAt?: string;
}

export const leases = table<[agent: string, run: string], Lease>('leases');
export const productionInFlight = table<[agent: string], number>('production_in_flight');
const leaseCount = table<[], number>('lease_count');

/** Of one agent, or of all. */
export function openLeases(state: StateReader, agent?: string): Lease[] {
  return [...scanAll(state, leases, agent === undefined ? [] : [agent], (lease) => [lease.agent, lease.run])];
}

export function pinnedManifest(state: RecordReader, { id, agent, pin }: Run): Manifest {
  if (!pin) throw new Error(`Run ${id} is not pinned yet`);
  return recorded(state, versions, [agent, pin.revision, pin.version]).manifest;
}

/** The reviser is not held to the limits of the agent that it works on. */
export function limitsOf(state: RecordReader, run: Run): RunLimits {
  return run.pin && run.source !== 'internal' ? pinnedManifest(state, run).limits : {};
}

/** When its seconds are used up, if it waits for no approval from `time` on. */
export function deadlineOf(state: RecordReader, run: Run, time: string): number | undefined {
  const { seconds } = limitsOf(state, run);
  return seconds && run.start && Date.parse(run.start.at) + seconds * 1000 + waitedMilliseconds(run, time);
}

/** A wait for approval stops the deadline, and the worker gets a whole lease from its end. */
function followWait(state: Records, event: Event<'ApprovalRequested' | 'ApprovalGranted' | 'ApprovalDenied'>): void {
  const { data, position, time } = event;
  const run = recorded(state, runs, [data.run]);
  const isWaiting = run.status === 'awaiting-approval';
  setTimer(state, DEADLINE_TIMER, run.id, isWaiting ? undefined : deadlineOf(state, run, time));
  if (!isWaiting) update(state, leases, [run.agent, run.id], { position });
}

/** Leases are not timed by the due index. One timer with no duty says that they are owed a watcher. */
function countLeases(state: Records, change: number, time: string): void {
  const count = (state.get(leaseCount, []) ?? 0) + change;
  state.put(leaseCount, [], count);
  if (count === 0 || count === change) setTimer(state, 'leases', 'open', count === 0 ? undefined : Date.parse(time));
}

export const inFlightFold: Fold = {
  RunStarted(state, { data: { agent, run: id, leaseSeconds }, position, time }) {
    const run = recorded(state, runs, [id]);
    state.put(leases, [agent, id], { agent, run: id, seconds: leaseSeconds, position });
    countLeases(state, 1, time);
    if (isProduction(run)) addTo(state, productionInFlight, [agent], 1);
    const deadline = deadlineOf(state, run, time);
    if (deadline) setTimer(state, DEADLINE_TIMER, id, deadline);
  },
  ApprovalRequested: followWait,
  ApprovalGranted: followWait,
  ApprovalDenied: followWait,
  LeaseRenewed: (state, { data, position, time }) =>
    update(state, leases, [data.agent, data.run], { position, renewedAt: time }),
  RunFinished(state, { data, time }) {
    const run = recorded(state, runs, [data.run]);
    if (!run.start) return;
    state.delete(leases, [run.agent, run.id]);
    countLeases(state, -1, time);
    if (isProduction(run)) addTo(state, productionInFlight, [run.agent], -1);
    if (limitsOf(state, run).seconds) setTimer(state, DEADLINE_TIMER, run.id, undefined);
  },
};
