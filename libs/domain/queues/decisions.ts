import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { type HashedLabels, sealLabels } from '../kernel/labels.js';
import { requireFreeName } from '../kernel/names.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import { type Case, cases, findQueue } from './state.js';
import { casesThatWrote, POSTPONEMENT_TIMER } from './waiting.js';

export function* createQueue({ state }: Context, queue: string): Decision {
  requireFreeName(state, 'queue', queue);
  yield { type: 'QueueCreated', data: { queue } };
}

/** Returns the case's id. */
export function* addCase(
  context: Context,
  queue: string,
  input: unknown,
  priority = 0,
  labels?: HashedLabels,
): Decision<string> {
  findQueue(context.state, queue);
  const id = context.newId();
  const { hashes, seals } = sealLabels(context, labels);
  yield {
    type: 'CaseAdded',
    data: { case: id, queue, priority, labels: hashes },
    seals: { input: sealIfGiven(context, input), ...seals },
  };
  return id;
}

/** The pieces that its run cannot do without. */
export function inputsOf({ input, labels }: Case): Seal[] {
  return [input, labels?.seals.variables].filter((seal) => seal !== undefined);
}

export function lostItsInput(state: RecordReader, one: Case): boolean {
  return inputsOf(one).some((seal) => isErased(state, seal));
}

/** A run without the case's input could only mark real work as done. */
export function* withdraw({ id, queue, status }: Case): Decision {
  if (status === 'pending' || status === 'postponed')
    yield { type: 'CaseWithdrawn', data: { case: id, queue, was: status } };
}

/** `seenThrough` is the position up to which the member has seen what cases wrote, since a new run may write it again. */
export function* reopen(state: RecordReader, reopened: Case, seenThrough = -1): Decision {
  const { id, queue, status, settled = 0 } = reopened;
  if (status === 'pending') return;
  if (lostItsInput(state, reopened))
    throw new Refusal('content-erased', `The input of case ${id} was erased. Add a new case.`);
  if (status === 'running')
    throw new Refusal('case-running', `Case ${id} is running. Let its run end or interrupt it, then reopen the case.`);
  if (status !== 'postponed' && settled > seenThrough && state.get(casesThatWrote, [id])) {
    throw new Refusal(
      'writes-unseen',
      `Case ${id} made real writes, and a new run may make them again. Read them with a GET of this path, and send the highest \`position\` in that answer as \`seenThrough\`.`,
    );
  }
  yield { type: 'CaseReopened', data: { case: id, queue } };
}

export function* endPostponement(context: Context, id: string): Decision {
  const { state } = context;
  if (isDue(context, POSTPONEMENT_TIMER, id)) yield* reopen(state, recorded(state, cases, [id]));
}
