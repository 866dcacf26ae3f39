import type { Attempts } from './state.js';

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

function later(time: string, milliseconds: number): string {
  return new Date(Date.parse(time) + milliseconds).toISOString();
}

/** Until when an attempt that starts now holds the work. Undefined if none is due. */
export function claimUntil(attempts: Attempts | undefined, time: string): string | undefined {
  return attempts?.dueAt && attempts.dueAt <= time ? later(time, CLAIM_MILLISECONDS) : undefined;
}

/** Each wait is three times the last, and never shorter than a provider asked for. Null gives up. */
export function retryTime({ failures }: Attempts, causes: Failure[], time: string): string | null {
  if (failures + 1 >= MOST_ATTEMPTS || !causes.some(({ retryable }) => retryable)) return null;
  const backOff = Math.min(FIRST_WAIT_MILLISECONDS * 3 ** failures, LONGEST_WAIT_MILLISECONDS);
  return later(time, Math.max(backOff, ...causes.map(({ retryAfterMs = 0 }) => retryAfterMs)));
}
