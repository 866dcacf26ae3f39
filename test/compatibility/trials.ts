import type { Stage } from './stage.js';

export async function trials(stage: Stage) {
  const { admin } = stage.server;
  const agent = await stage.agent('greeter');
  const { number: revision } = await admin.forkRevision({ agent, config: { instructions: 'Greet.' } });
  const criteria = [{ text: 'Greets', check: { kind: 'contains', text: 'Hello' } as const }];
  const examples = [{ name: 'morning', input: 'Hi', variables: { shop: 'North' }, criteria }];
  const { id: trial } = await admin.startTrial({ agent, revision, examples, execute: true });
  // The draft misses once, and then does as well as the active revision.
  for (const output of ['Hello', 'Bye', 'Hello', 'Hello']) {
    const { id: run, lease } = (await admin.claimTrialRun({ trial, waitSeconds: 30 }))!;
    await admin.finishRun({ run, lease, outcome: 'completed', output });
  }
  await stage.logged('TrialConcluded');
  await admin.changePolicy({ requireTrial: true });
  await admin.activateRevision({ agent, revision });
  await admin.changePolicy({ requireTrial: false });
}
