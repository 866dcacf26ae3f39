import { setTimeout } from 'node:timers/promises';
import type { Run } from '#libs/api/routes/runs';
import { AGENT } from './refunds.js';
import { ScriptedWorker } from './scripted-worker.js';
import type { Stage } from './stage.js';

const AGES_IN_DAYS = [12, 140, 45, 210, 300];
const MOST_REQUESTS = 500;
const POLL_MILLISECONDS = 10;

/** One request at a time, each judged before the next, so that the story does not depend on the machine's speed. */
export async function traffic(
  stage: Stage,
  firstOrder: number,
  isEnough: (runs: Run[]) => Promise<boolean> | boolean,
): Promise<void> {
  const [client, worker] = [stage.client('ops-1'), new ScriptedWorker(stage, () => {})];
  const isAwaited = async (run: string): Promise<boolean> =>
    (await client.getRunEvaluation({ run })).criteria.some(({ unjudged }) => unjudged?.waitsFor === 'check');
  const runs: Run[] = [];
  do {
    if (runs.length === MOST_REQUESTS) throw new Error('The demo stops here, because the bad change was not caught.');
    const input = { order: firstOrder + runs.length, daysOld: AGES_IN_DAYS[runs.length % AGES_IN_DAYS.length] };
    await client.requestRun({ agent: AGENT, input });
    const run = await worker.workOnce();
    while (await isAwaited(run.id)) await setTimeout(POLL_MILLISECONDS);
    runs.push(run);
  } while (!(await isEnough(runs)));
  stage.narrate(`The scripted worker handles ${runs.length} requests.`);
}
