import { figure, timed } from '../harness/figure.js';
import { startRevline } from '../harness/processes.js';
import { scaled, settings } from '../harness/settings.js';

const AT_ONCE = 4;
const agent = 'support';

/** An instant program, which reports a call and an answer. */
async function execute(client, trial) {
  try {
    for (;;) {
      const claim = await client.claimTrialRun({ trial, waitSeconds: 20 });
      if (!claim) continue;
      const report = { run: claim.id, lease: claim.lease };
      const call = { type: 'tool-call', toolName: 'find_order', input: { order: claim.input } };
      await client.recordSteps({ ...report, steps: [{ role: 'assistant', content: [call] }] });
      await client.finishRun({ ...report, outcome: 'completed', output: `Found ${claim.input}` });
    }
  } catch (error) {
    if (error.problem?.code !== 'trial-concluded') throw error;
  }
}

export async function* measure() {
  const { client, usage, stop } = await startRevline();
  await client.createAgent({ name: agent, config: { instructions: 'Help.' } });
  await client.forkRevision({ agent, config: { instructions: 'Help more.' } });
  const examples = Array.from({ length: scaled(1000) }, (_, index) => ({
    name: `Order ${index}`,
    input: `order ${index}`,
    criteria: [{ text: 'Names the order', check: { kind: 'contains', text: `order ${index}` } }],
  }));
  async function tryDraft() {
    const { id: trial } = await client.startTrial({ agent, revision: 2, examples, execute: true });
    await Promise.all(Array.from({ length: AT_ONCE }, () => execute(client, trial)));
    const { verdict, actions } = await client.getTrialReport({ trial });
    if (verdict !== 'passed' || actions[0].candidate !== examples.length) throw new Error(`The trial is ${verdict}`);
  }
  const [samples, cpu] = [[], []];
  for (let round = 0; round < settings.rounds; round++) {
    const before = await usage();
    samples.push((await timed(tryDraft)) / 1000);
    cpu.push(((await usage()).cpuMilliseconds - before.cpuMilliseconds) / 1000);
  }
  const work = `A trial of ${examples.length.toLocaleString('en')} examples, ${AT_ONCE} instant runs at once, to its report`;
  yield figure({ work, unit: 's', samples, atMost: 10 });
  yield figure({ work: "The server's CPU time in that", unit: 's', samples: cpu });
  await stop();
}
