import type { Context } from '../kernel/decision.js';
import { isDue } from '../kernel/timers.js';
import type { Judge } from './events.js';
import type { Attempts } from './state.js';

export const JUDGING_TIMERS: Record<Judge, string> = { check: 'run-checks', model: 'run-judge' };

/** Its id is "agent/revision". */
export const DERIVATION_TIMER = 'derive-criteria';

const MOST_ATTEMPTS = 10;
const FIRST_WAIT_MILLISECONDS = 2000;
const LONGEST_WAIT_MILLISECONDS = 3_600_000;
/** After a crash the work waits this long. Another node may repeat a call that takes longer. */
const CLAIM_MILLISECONDS = 30_000;

export interface Failure {
  reason: string;
  retryable: boolean;
  retryAfterMs?: number;
}

function later(now: number, milliseconds: number): string {
  return new Date(now + milliseconds).toISOString();
}

/** Until when an attempt that starts now holds the work. Undefined if none is due. */
export function claimUntil(context: Context, timer: string, id: string): string | undefined {
  return isDue(context, timer, id) ? later(context.now, CLAIM_MILLISECONDS) : undefined;
}

/** Each wait is three times the last, and never shorter than a provider asked for. Null gives up. */
export function retryTime({ failures }: Attempts, causes: Failure[], now: number): string | null {
  if (failures + 1 >= MOST_ATTEMPTS || !causes.some(({ retryable }) => retryable)) return null;
  const backOff = Math.min(FIRST_WAIT_MILLISECONDS * 3 ** failures, LONGEST_WAIT_MILLISECONDS);
  return later(now, Math.max(backOff, ...causes.map(({ retryAfterMs = 0 }) => retryAfterMs)));
}
