import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { CLI, environment, Served } from '../support/cli.js';
import { refusal } from '../support/server.js';
import { until } from '../support/until.js';

const agent = 'invoices';
const testOnLinux = process.platform === 'linux' ? test : test.skip;

// Linux lets the size of a running process's files be limited, which fails every write without a mount or root.
testOnLinux(
  'a server whose disk fills is not ready, mends itself, and stops on SIGTERM though a check has run',
  async () => {
    const served = await new Served().start();
    const { client } = served;
    const limitFiles = (bytes: string) => execFileSync('prlimit', [`--pid=${served.pid}`, `--fsize=${bytes}:`]);
    const readiness = async () => (await fetch(`${served.url}/readyz`)).json();
    try {
      const criteria = [{ text: 'Names an order', check: { kind: 'matches', pattern: 'order' } }] as const;
      await client.createAgent({ name: agent, config: { instructions: 'Pay.', criteria: [...criteria] } });
      const { id } = await client.requestRun({ agent });

      limitFiles('0');
      expect((await refusal(client.requestRun({ agent }))).code).toBe('store-unavailable');
      expect((await refusal(client.listRuns())).code).toBe('view-failed');
      expect(await readiness()).toMatchObject({ ready: false, failed: expect.arrayContaining(['log', 'runs']) });

      limitFiles('unlimited');
      await until(async () => expect(await readiness()).toMatchObject({ ready: true }));
      expect((await client.listRuns()).items).toMatchObject([{ id }]);
      await client.requestRun({ agent });

      limitFiles('0');
      expect(await served.stop()).toBe(0);
      await served.start();
      expect((await served.client.listRuns()).items).toHaveLength(2);
    } finally {
      await served.remove();
    }
  },
);

testOnLinux('a server outlives a full disk under its own log', async () => {
  const served = new Served();
  const args = [CLI, 'serve', '--port', '0'];
  const log = openSync('/dev/full', 'w');
  const child = spawn(process.execPath, args, {
    cwd: served.folder,
    env: environment(),
    stdio: ['ignore', 'pipe', log],
  });
  try {
    const [welcome] = await once(child.stdout!, 'data');
    expect((await fetch(`${/http\S+/.exec(String(welcome))}/healthz`)).status).toBe(200);
  } finally {
    child.kill('SIGKILL');
    closeSync(log);
    await served.remove();
  }
});
