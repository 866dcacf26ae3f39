import { MINUTE, type Stage } from './stage.js';

export async function rollouts(stage: Stage) {
  const { admin } = stage.server;
  const agent = await stage.agent('rolled-out');
  const rollout = { phases: [{ percent: 10 }, { percent: 50 }], settleSeconds: 1 };
  await admin.pushAgentFile({ agent, config: { instructions: 'Work better.' }, rollout });
  const start = (conversation?: string) => admin.requestRun({ agent, conversation, claim: true, leaseSeconds: 600 });
  const [slow, quick] = [await start(), await start('talk-1')];
  await admin.finishRun({ run: quick.id, lease: quick.lease!, outcome: 'completed' });
  await stage.server.pass(MINUTE);
  await stage.logged('RolloutPassedOver');
  await stage.server.pass(1000);
  await stage.logged('ConversationSettled');
  await admin.finishRun({ run: slow.id, lease: slow.lease!, outcome: 'failed', cause: 'provider' });
  await admin.advanceRollout({ agent });
  await admin.stopRollout({ agent, reason: 'Not this week' });
}
