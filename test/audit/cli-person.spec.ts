import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { colleague } from '../support/cli-scene.js';

const served = servedForTests();
const agent = 'refunds';

test("an admin exports a person's data, with no source, and then erases it", async () => {
  const { client } = served;
  const config = { instructions: 'Secret rules.', criteria: [{ text: 'Secret criterion' }] };
  await client.createAgent({ name: agent, config });
  const { id: run, lease } = await client.requestRun({ agent, input: 'Order 1001', user: 'ann', claim: true });
  const asked = { role: 'user', content: 'Where is it?' };
  await client.recordSteps({ run, lease: lease!, steps: [{ role: 'system', content: 'Secret rules.' }, asked] });
  await client.finishRun({ run, lease: lease!, outcome: 'completed', output: 'Shipped' });
  const [{ id }] = (await client.getRunEvaluation({ run })).criteria;
  await client.evaluateRun({ run, verdicts: [{ criterion: id, passed: true, reason: 'By the Secret criterion' }] });
  await client.scoreRun({ run, name: 'helpful', value: true, comment: 'Quick' });
  await client.requestRun({ agent, input: 'Order 7', user: 'bob' });

  await client.createQueue({ name: 'inbox' });
  for (const user of ['ann', 'bob']) await client.addCase({ queue: 'inbox', input: `Mail of ${user}`, user });

  const exporting = ['export', '--user', 'ann'];
  const { env } = await colleague(served, 'audit-1', 'auditor');
  expect((await served.run(exporting, { env })).stderr).toContain('Only an admin');
  const [, file] = /Exported 1 run and 1 waiting case to (\S+)\./.exec((await served.run(exporting)).stdout)!;
  const [waiting, text] = readFileSync(join(served.folder, file), 'utf8').split('\n');
  expect(JSON.parse(waiting)).toMatchObject({ queue: 'inbox', input: 'Mail of ann' });
  expect(text).not.toContain('Secret');
  const events = [{ name: 'helpful', value: true, comment: 'Quick' }];
  expect(JSON.parse(text)).toMatchObject({
    run,
    input: 'Order 1001',
    steps: [{ role: 'system' }, asked],
    output: 'Shipped',
    events,
  });

  const { stdout } = await served.run(['erase', '--user', 'ann', '--yes']);
  expect(stdout).toContain('1 run whole');
  expect((await client.getRun({ run })).input).toBeNull();
});
