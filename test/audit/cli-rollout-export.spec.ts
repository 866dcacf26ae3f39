import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';

const server = useServer();
const agent = 'support';

test('the export of one run holds the rollout that gave it its arm, and verify recomputes that', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: { instructions: 'Help.' } });
  const rollout = { phases: [{ percent: 1 }, { percent: 99.99 }] };
  await admin.pushAgentFile({ agent, config: { instructions: 'Help more.' }, rollout });
  await admin.advanceRollout({ agent });
  const run = await admin.requestRun({ agent, claim: true, conversation: 'talk' });

  const [out, env] = [join(server.data, 'export'), { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN }];
  await runCli(['export', '--run', run.id, '--out', out], { env });
  expect(await runCli(['verify', out, '--key', (await admin.getVerifierKey()).trim()])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 assignment recomputed'),
  });
});
