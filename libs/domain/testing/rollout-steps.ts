// Steps for the stories of rollouts, whose control is revision 1 and whose candidate is revision 2.
import type { Arm } from '#libs/statistics/arms';
import { findAgent } from '../agents/state.js';
import { evaluate } from '../evaluations/decisions.js';
import { criteriaOf, evaluations } from '../evaluations/state.js';
import type { Context } from '../kernel/decision.js';
import { hashLabels } from '../kernel/labels.js';
import { steer } from '../releases/rollouts.js';
import { bucketOf } from '../runs/bucket.js';
import { finish } from '../runs/reporting.js';
import { requestRun } from '../runs/starting.js';
import { findRun } from '../runs/state.js';
import { digest, step, type Step } from './given.js';
import { agent } from './steps.js';

export type Result = 'passed' | 'missed' | 'failed' | 'unjudged' | 'in-flight';

export const steered = step(steer, agent);
export const times = (count: number, ...steps: Step[]): Step => Array<Step>(count).fill(steps);
export const inConversation = (conversation?: string) => hashLabels({ digest }, { conversation });

/** The first of `prefix`-0, `prefix`-1 and so on whose bucket is in this range. */
export function unitIn({ state }: Pick<Context, 'state'>, prefix: string, from: number, below: number): string {
  const { salt } = findAgent(state, agent).split!;
  for (let count = 0; ; count++) {
    const bucket = bucketOf(salt, `${prefix}-${count}`);
    if (bucket >= from && bucket < below) return `${prefix}-${count}`;
  }
}

/** A unit that meets this arm at any share from 1% to 99%. */
export const unitOn = (context: Pick<Context, 'state'>, arm: Arm, prefix: string) =>
  arm === 'candidate' ? unitIn(context, prefix, 0, 100) : unitIn(context, prefix, 9900, 10_000);

export function* judge(context: Context, run: string, passed: boolean) {
  const criteria = criteriaOf(context.state, context.state.get(evaluations, [run])!);
  yield* evaluate(
    context,
    run,
    criteria.map(({ id }) => ({ criterion: id, passed })),
  );
}

export function* endAs(context: Context, run: string, result: Result) {
  if (result === 'in-flight') return;
  yield* finish(context, findRun(context.state, run), { outcome: result === 'failed' ? 'failed' : 'completed' });
  if (result === 'passed' || result === 'missed') yield* judge(context, run, result === 'passed');
}

/** A run on this arm. Runs with the same `talk` are of one conversation. */
export const ranOn = (arm: Arm, result: Result = 'passed', talk?: string): Step =>
  function* (context) {
    const labels = inConversation(talk && unitOn(context, arm, talk));
    const newId = talk ? context.newId : () => unitOn(context, arm, context.newId());
    yield* endAs(context, yield* requestRun({ ...context, newId }, agent, { claim: true, labels }), result);
  };
