import type { Context, Decision } from '../decision.js';
import { recorded } from '../state.js';
import { end } from './ending.js';
import { runs } from './state.js';
import { downtime, expiryOf, waitingRuns } from './waiting.js';

/** Keeps a commit small. The lane's timer is still due after it, which brings the next. */
const EXPIRED_AT_ONCE = 500;

export function* expireOverdue(context: Context, lane: string): Decision {
  const { state, time } = context;
  for (let count = 0; count < EXPIRED_AT_ONCE; count++) {
    const first = waitingRuns.next(state, lane);
    if (!first || (expiryOf(state, first) ?? Infinity) > Date.parse(time)) return;
    yield* end(context, recorded(state, runs, [first.id]), { outcome: 'expired', reason: 'out-of-patience' });
  }
}

/** Time on the wall clock that a node did not see pass. */
export interface Gap {
  since: number;
  until: number;
  /** The length of the log before it. */
  length: number;
}

/** Only a gap that runs waited through matters, and what another node has recorded is not counted again. */
export function* recordDowntime({ state }: Context, gap: Gap): Decision {
  const [oldest] = waitingRuns.offered(state);
  const since = Math.max(gap.since, state.get(downtime, [])?.until ?? 0);
  if (!oldest || oldest.since >= gap.length || since >= gap.until) return;
  yield {
    type: 'DowntimeRecorded',
    data: { since: new Date(since).toISOString(), until: new Date(gap.until).toISOString() },
  };
}
