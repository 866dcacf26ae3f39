import type { Context, Decision } from '../kernel/decision.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded } from '../kernel/state.js';
import { end } from './ending.js';
import { type Lease, leases } from './in-flight.js';
import { requireOpen } from './reporting.js';
import { type Run, runs } from './state.js';

/** After a heartbeat on the log, others are left off it for this long. */
function quietMilliseconds({ seconds, renewedAt }: Lease): number {
  return renewedAt === undefined ? 0 : seconds * 500;
}

/**
 * How long a node must watch a lease stay as it is before it lapses. A heartbeat may have reached any node at the
 * very end of the quiet time, and the worker has a whole lease from then.
 */
export function lapseMilliseconds(lease: Lease): number {
  return quietMilliseconds(lease) + lease.seconds * 1000;
}

/** `watched` says how long this node has seen the lease as it is. It goes on where a clock was set back. */
export function* heartbeat({ state, now }: Context, run: Run, watched: (lease: Lease) => number): Decision {
  if (run.reason === 'worker-lost') requireOpen(run);
  const lease = state.get(leases, [run.agent, run.id]);
  if (!lease) return;
  const age = Math.max(watched(lease), timeOn(state, 'elapsed', now) - (lease.renewedAt ?? Infinity));
  if (age >= quietMilliseconds(lease)) yield { type: 'LeaseRenewed', data: { run: run.id, agent: run.agent } };
}

export function* lapse(context: Context, watched: Lease): Decision {
  const { state } = context;
  if (state.get(leases, [watched.agent, watched.run])?.position !== watched.position) return;
  const run = recorded(state, runs, [watched.run]);
  if (run.status !== 'awaiting-approval') yield* end(context, run, { outcome: 'failed', reason: 'worker-lost' });
}
