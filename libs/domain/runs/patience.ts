import type { Context, Decision } from '../kernel/decision.js';
import { recorded } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import { end } from './ending.js';
import { runs } from './state.js';
import { PATIENCE_TIMER, waitingRuns } from './waiting.js';

/** Keeps a commit small. The lane's timer is still due after it, which brings the next. */
const EXPIRED_AT_ONCE = 500;

export function* expireOverdue(context: Context, lane: string): Decision {
  const { state } = context;
  for (let count = 0; count < EXPIRED_AT_ONCE; count++) {
    const first = waitingRuns.next(state, lane);
    if (!first || !isDue(context, PATIENCE_TIMER, lane)) return;
    yield* end(context, recorded(state, runs, [first.id]), { outcome: 'expired', reason: 'out-of-patience' });
  }
}
