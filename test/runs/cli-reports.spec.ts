import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { agentWithDrafts } from '../support/cli-scene.js';

const served = servedForTests();
const agent = 'refunds';

test('runs are reported from a file, found by their labels, and exported one by one', async () => {
  await agentWithDrafts(served, agent, { instructions: 'Two.' }, { instructions: 'Three.' });
  await served.client.activateRevision({ agent, revision: 2 });
  // It is recorded as the arrival.
  const now = '2999-01-01T00:00:00Z';
  const runs = [1, 3].map((revision) => {
    return { id: randomUUID(), agent, revision, startedAt: now, endedAt: now, outcome: 'completed', user: 'ada' };
  });
  served.write('runs.jsonl', `\ufeff${runs.map((run) => JSON.stringify(run)).join('\r\n\r\n')}\r\n`);
  const { code, stdout } = await served.run('report runs.jsonl');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^Run 2 .* has never been in production.*\nRecorded 1 run\. .* Refused: 1\.\n$/);

  await served.ok('run refunds --user ada --conversation c-1 --tag eu --tag beta');
  expect(await served.ok('runs --user ada')).toMatch(/reported, stale .* ada\n.* c-1 +ada +eu, beta\n/);

  await served.ok(`export --out one --run ${runs[0].id}`);
  await served.ok(['verify', 'one', '--key', (await served.client.getVerifierKey()).trim()]);
});
