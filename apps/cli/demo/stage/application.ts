import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { bucketOf } from '#libs/domain/runs/bucket';
import { AGENT, answer, type Order } from './refunds.js';
import type { Stage } from './stage.js';

const POLL_MILLISECONDS = 10;

/**
 * Serves a customer as an application does with an SDK: by the release, with a report afterwards. It then waits for the
 * verdict, so that the story does not depend on the machine's speed.
 */
export async function serveCustomer(stage: Stage, input: Order): Promise<void> {
  const application = stage.client('scripted');
  const [id, startedAt] = [randomUUID(), new Date().toISOString()];
  const { position, active, rollout } = (await application.getRelease({ agent: AGENT }))!;
  const { number, config } = rollout && bucketOf(rollout.salt, id) < 100 * rollout.percent ? rollout.candidate : active;
  const start = { id, agent: AGENT, revision: number, position, startedAt, input, user: `customer-${input.order}` };
  const end = { ...answer(config!.instructions, input), outcome: 'completed', endedAt: new Date().toISOString() };
  await application.reportRuns({ runs: [{ ...start, ...end }] });

  const isAwaited = async (): Promise<boolean> => {
    const { criteria } = await stage.client('ops-1').getRunEvaluation({ run: id });
    return criteria.some(({ unjudged }) => unjudged?.waitsFor === 'check');
  };
  while (await isAwaited()) await setTimeout(POLL_MILLISECONDS, undefined, { signal: stage.signal });
}
