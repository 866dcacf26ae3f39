import type { RunLimits } from '#libs/configuration/schema';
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
  /** The position of the claim, or of the last heartbeat on the log. */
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

export function limitsOf(state: RecordReader, { agent, pin }: Run): RunLimits {
  return pin ? recorded(state, versions, [agent, pin.revision, pin.version]).manifest.limits : {};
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
    const { seconds } = limitsOf(state, run);
    if (seconds) setTimer(state, DEADLINE_TIMER, id, Date.parse(time) + seconds * 1000);
  },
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
