import type { Context, Decision } from '../kernel/decision.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import type { Outbox } from './state.js';

/** How one kind of work is retried, and the events that say so. `Claim` is what an attempt starts from. */
export interface RetryPolicy<Claim = unknown> {
  outbox: Outbox;
  mostAttempts: number;
  backOff?: { firstSeconds: number; factor: number; longestSeconds: number };
  /** How long a claim keeps other nodes off. Without it, a claim holds for the back-off. */
  claimSeconds?: number;
  /** Work that every node may do at once needs none, and starts from its id. */
  claim?(context: Context, id: string, until: string): Decision<Claim>;
  isCalledOff?(state: RecordReader, id: string): boolean;
  /** With it, every claim uses up an attempt, even one lost to a crash. Without it, only failures do. */
  giveUp?(context: Context, id: string, isCalledOff: boolean): Decision;
}

export interface Failure {
  reason: string;
  retryable: boolean;
  retryAfterMs?: number;
}

function waitAfter(attempts: number, { backOff }: RetryPolicy): number {
  return backOff ? Math.min(backOff.firstSeconds * backOff.factor ** attempts, backOff.longestSeconds) : 0;
}

/** Undefined unless this node is to make the next attempt now. */
export function* claimAttempt<Claim>(context: Context, policy: RetryPolicy<Claim>, id: string): Decision<Claim | void> {
  if (!policy.claim || !isDue(context, policy.outbox.name, id)) return;
  const { claims } = recorded(context.state, policy.outbox, [id]);
  const isCalledOff = policy.isCalledOff?.(context.state, id) ?? false;
  if (policy.giveUp && (isCalledOff || claims >= policy.mostAttempts))
    return yield* policy.giveUp(context, id, isCalledOff);
  const seconds = policy.claimSeconds ?? waitAfter(claims, policy);
  return yield* policy.claim(context, id, new Date(context.now + seconds * 1000).toISOString());
}

/** After a failure: the back-off, or longer if the other side asked for that. Null gives up. */
export function retryTime(context: Context, policy: RetryPolicy, id: string, causes: Failure[]): string | null {
  const { failures } = recorded(context.state, policy.outbox, [id]);
  if (failures + 1 >= policy.mostAttempts || !causes.some(({ retryable }) => retryable)) return null;
  const wait = Math.max(waitAfter(failures, policy) * 1000, ...causes.map(({ retryAfterMs = 0 }) => retryAfterMs));
  return new Date(context.now + wait).toISOString();
}
