import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded } from '../kernel/state.js';
import { cases, queues } from '../queues/state.js';
import type { RunEnding } from './events.js';
import type { Run } from './state.js';

/** What a run may ask for its case, in place of ending it. */
export const CaseWish = z
  .strictObject({
    postponeSeconds: z
      .int()
      .min(1)
      .max(365 * 86_400)
      .optional()
      .describe('The case is pending again after this long.'),
    handTo: Name.optional().describe('The case is pending in this other queue.'),
  })
  .refine((wish) => Object.keys(wish).length === 1, 'Give one of postponeSeconds and handTo');
export type CaseWish = z.infer<typeof CaseWish>;

/** Follows the end of a run. */
export function* settleCase({ state, now }: Context, run: Run, outcome: RunEnding, wish?: CaseWish): Decision {
  if (run.case === undefined || !run.pin) {
    if (wish) throw new Refusal('invalid', `case: run ${run.id} has no case. Finish it without that field.`);
    return;
  }
  const { queue } = recorded(state, cases, [run.case]);
  const data = { case: run.case, queue, run: run.id, agent: run.agent, revision: run.pin.revision };
  if (outcome !== 'completed' && outcome !== 'failed') {
    yield { type: 'CaseHeld', data: { ...data, reason: 'interrupted' } };
  } else if (run.disarmed) {
    yield { type: 'CaseHeld', data: { ...data, reason: 'write-simulated' } };
  } else if (wish?.postponeSeconds) {
    const until = new Date(now + wish.postponeSeconds * 1000).toISOString();
    yield { type: 'CasePostponed', data: { ...data, until } };
  } else if (wish?.handTo) {
    if (wish.handTo === queue || !state.get(queues, [wish.handTo]))
      throw new Refusal(
        'invalid',
        `case.handTo: name a queue that exists, other than "${queue}". The run is still open.`,
      );
    yield { type: 'CaseHandedOver', data: { ...data, to: wish.handTo } };
  } else {
    yield { type: 'CaseFinished', data: { ...data, outcome } };
  }
}
