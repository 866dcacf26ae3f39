import { randomUUID } from 'node:crypto';
import type { Stage } from './stage.js';

export async function reports(stage: Stage) {
  const { admin, clock } = stage.server;
  const agent = await stage.agent('concierge');
  const labels = { conversation: 'c-1', user: 'u-1', tags: ['eu'], traceId: 't-1' };
  const now = new Date(clock.now()).toISOString();
  const run = { id: randomUUID(), agent, revision: 1, startedAt: now, endedAt: now, outcome: 'completed' };
  await admin.reportRuns({ runs: [{ ...run, ...labels, input: 'Hello', steps: [{ role: 'user' }], output: 'Hi' }] });
  const { id: trigger } = await admin.createTrigger({ agent, kind: 'webhook', tags: ['shop'] });
  await admin.changeTrigger({ agent, trigger, ifMatch: '1', ...labels });
}
