import type { Stage } from './stage.js';

export async function scores(stage: Stage) {
  const { admin } = stage.server;
  const agent = await stage.agent('rated');
  await admin.changeSettings({ agent, judgePercent: 10 });
  const { id: run, lease } = await admin.requestRun({ agent, claim: true });
  const usage = { model: 'gpt-4o', inputTokens: 1000, outputTokens: 100 };
  await admin.finishRun({ run, lease: lease!, outcome: 'completed', usage });
  await admin.scoreRun({ run, name: 'helpful', value: true, comment: 'Quick and right' });
}
