import { setTimeout } from 'node:timers/promises';
import type { Client } from '#libs/api/client';
import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter, Stage } from '../stage/stage.js';

export const CRITERIA = `criteria:
  - text: Refunds no order that is 100 days old or more
    severity: critical
    check: { kind: not-matches, pattern: '^Refunded.* \\d{3,} days old' }
`;
export const TOOLS = ['FindOrder', 'Refund'];
const AGES_IN_DAYS = [12, 140, 45, 210, 300];
const REQUESTS = 40;
const POLL_MILLISECONDS = 10;

export const guard: Chapter = {
  title: 'A guard rolls back a bad change by itself',
  async play(stage) {
    stage.narrate('The team writes down what a good run is, as a criterion that the server checks on every run.');
    await stage.writeFile(AGENT_FILE, refundsFile(60, TOOLS, CRITERIA));
    await stage.revline('editor-1', 'push', AGENT_FILE);
    await stage.revline('ops-1', 'activate', AGENT, '--name', 'Sixty days, checked');
    await traffic(stage, 2000);

    stage.narrate('Late in the day somebody makes the agent more generous. The operator arms a guard, and goes home.');
    await stage.writeFile(AGENT_FILE, refundsFile(365, TOOLS, CRITERIA));
    await stage.revline('editor-1', 'push', AGENT_FILE);
    await stage.revline('ops-1', 'activate', AGENT, '--name', 'A whole year', '--guard');
    await traffic(stage, 3000);

    stage.narrate('In the morning the revision before is active again, and the evidence is on record.');
    await stage.revline('ops-1', 'guard', AGENT);
    await stage.revline('ops-1', 'evals', AGENT);
  },
};

/** One request at a time, each judged before the next, so that the story is the same on any machine. */
async function traffic(stage: Stage, firstOrder: number): Promise<void> {
  stage.narrate(`The scripted worker handles ${REQUESTS} requests.`);
  const [client, worker] = [stage.client('ops-1'), new ScriptedWorker(stage, () => {})];
  for (let at = 0; at < REQUESTS; at++) {
    const input = { order: firstOrder + at, daysOld: AGES_IN_DAYS[at % AGES_IN_DAYS.length] };
    await client.requestRun({ agent: AGENT, input });
    await untilJudged(client, (await worker.workOnce()).id);
  }
}

async function untilJudged(client: Client, run: string): Promise<void> {
  const isAwaited = async (): Promise<boolean> =>
    (await client.getRunEvaluation({ run })).criteria.some(({ unjudged }) => unjudged?.waitsFor === 'check');
  while (await isAwaited()) await setTimeout(POLL_MILLISECONDS);
}
