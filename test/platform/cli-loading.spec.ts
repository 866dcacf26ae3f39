import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { repository } from '../support/cli-scene.js';

const SERVER_SIDE = /^(@nestjs|@ai-sdk|@modelcontextprotocol|@eventstore|ai|fastify|typeorm|better-sqlite3|pg)$/;

const served = servedForTests();

async function packagesLoadedBy(command: string | string[]) {
  const { code, stderr } = await served.run(command, { env: { NODE_DEBUG: 'esm', EDITOR: 'echo More. >>' } });
  const loaded = [...new Set(stderr.match(/(?<=node_modules\/)[^/]+(?=\/)/g))];
  expect({ command, code, loaded }).toMatchObject({ code: 0, loaded: expect.arrayContaining(['commander']) });
  return loaded;
}

// These load every command, and so all that any of them imports at its top.
test.each(['--help', '--version'])('%s loads nothing of the server, nor the YAML parser', async (flag) => {
  expect((await packagesLoadedBy(flag)).filter((name) => SERVER_SIDE.test(name) || name === 'yaml')).toEqual([]);
});

test('nor do the client commands that import more as they run', async () => {
  repository(served, 'repo').commit('First', { 'agents/triage.md': 'Sort.' });
  const commands = [
    'import repo',
    `push ${served.write('refunds.md', 'Refund.')}`,
    'pull refunds',
    'edit refunds --fork --save',
    'log --csv',
    'export --out exported',
    ['verify', 'exported', '--key', (await served.client.getVerifierKey()).trim()],
  ];
  for (const command of commands)
    expect((await packagesLoadedBy(command)).filter((name) => SERVER_SIDE.test(name))).toEqual([]);
});
