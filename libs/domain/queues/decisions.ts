import { LIMITS } from '#libs/configuration/limits';
import { isErased } from '../audit/state.js';
import { type Context, type Decision, sealIfGiven } from '../decision.js';
import { requireFreeName } from '../names.js';
import { Refusal } from '../refusal.js';
import { findRevision } from '../revisions/state.js';
import { type RecordReader, recorded } from '../state.js';
import { type Case, cases, findQueue } from './state.js';
import { handledCases } from './waiting.js';

export function* createQueue({ state }: Context, queue: string): Decision {
  requireFreeName(state, 'queue', queue);
  yield { type: 'QueueCreated', data: { queue } };
}

/** Returns the case's id. */
export function* addCase(context: Context, queue: string, input: unknown, priority = 0): Decision<string> {
  findQueue(context.state, queue);
  const id = context.newId();
  yield { type: 'CaseAdded', data: { case: id, queue, priority }, seals: { input: sealIfGiven(context, input) } };
  return id;
}

function lostItsInput(state: RecordReader, { input }: Case): boolean {
  return input !== undefined && isErased(state, input);
}

/** A run without the case's input could only mark real work as done. */
export function* withdraw({ id, queue, status }: Case): Decision {
  if (status === 'pending' || status === 'postponed')
    yield { type: 'CaseWithdrawn', data: { case: id, queue, was: status } };
}

export function* reopen(state: RecordReader, reopened: Case): Decision {
  const { id, queue, status } = reopened;
  if (status === 'pending') return;
  if (lostItsInput(state, reopened))
    throw new Refusal('content-erased', `The input of case ${id} was erased. Add a new case.`);
  if (status === 'running')
    throw new Refusal('case-running', `Case ${id} is running. Let its run end or interrupt it, then reopen the case.`);
  yield { type: 'CaseReopened', data: { case: id, queue } };
}

/** One page of them, so that a commit stays small. The cursor passes a case once, even if it is handled again meanwhile. */
export function* reopenHandled(
  { state }: Context,
  agent: string,
  revision: number,
  { limit = LIMITS.pageItems, cursor }: { limit?: number; cursor?: string },
): Decision<{ reopened: number; next: string | null }> {
  findRevision(state, agent, revision);
  const after = cursor === undefined ? undefined : [agent, revision, cursor];
  const found = state.scan(handledCases, [agent, revision], limit + 1, after);
  const handled = found.slice(0, limit);
  const whole = handled.map((id) => recorded(state, cases, [id])).filter((one) => !lostItsInput(state, one));
  for (const one of whole) yield* reopen(state, one);
  return { reopened: whole.length, next: found.length > limit ? (handled.at(-1) ?? null) : null };
}

export function* endPostponement({ state, time }: Context, id: string): Decision {
  const postponed = recorded(state, cases, [id]);
  if (postponed.postponedUntil !== undefined && postponed.postponedUntil <= time) yield* reopen(state, postponed);
}
