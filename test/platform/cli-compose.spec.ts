import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { Served } from '../support/cli.js';

const served = new Served();
afterAll(() => served.remove());

test("the command of compose.yaml's nodes reads the operator's file that they mount", async () => {
  const { services, configs } = parse(readFileSync('compose.yaml', 'utf8'), { merge: true });
  const { command, configs: mounts } = services['node-1'];
  expect(services['node-2']).toMatchObject({ command, configs: mounts });
  const file = served.write(configs[mounts[0].source].file, 'serve: { hideAgentSource: true }');
  const outside = { [mounts[0].target]: file, '/data': served.data, '0.0.0.0': '127.0.0.1' };
  await served.start(command.slice(2).map((word) => outside[word] ?? word));

  await served.client.createAgent({ name: 'a', config: { instructions: 'SOURCE' } });
  expect(JSON.stringify(await served.client.getActiveRevision({ agent: 'a' }))).not.toContain('SOURCE');
});
