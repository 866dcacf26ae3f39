import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { runCli, Served } from '../support/cli.js';

let served: Served;
beforeEach(() => void (served = new Served()));
afterEach(() => served.remove());

test('a first start says where it is and what to try, shows no token, and stops cleanly on SIGTERM', async () => {
  await served.start();
  expect((await fetch(/API +(\S+)/.exec(served.stdout)![1])).status).toBe(200);
  expect(await served.stop('SIGTERM')).toBe(0);
  expect(served.stdout).toContain(join(served.data, 'admin-token'));
  expect(served.stdout).toContain(`export REVLINE_URL=${served.url}`);
  expect(served.stdout).toMatch(/alias revline='node .*main\.js[^]*revline push/);
  expect(served.stdout + served.stderr).not.toContain(served.token);
});

test('what was acknowledged is there after kill -9, under the same token', async () => {
  const { token } = await served.start();
  await served.client.createAgent({ name: 'kept', config: { instructions: 'Stay.' } });
  await served.stop('SIGKILL');
  await served.start();
  expect(served.token).toBe(token);
  expect(await served.json('agents')).toMatchObject([{ name: 'kept' }]);
  expect(await served.stop('SIGINT')).toBe(0);
});

test('REVLINE_ADMIN_TOKEN is the token, and --reset-admin-token makes a new one', async () => {
  const given = 'a-token-that-the-operator-chose-0123456789';
  await served.start([], { REVLINE_ADMIN_TOKEN: given });
  expect(existsSync(join(served.data, 'admin-token'))).toBe(false);
  expect(await served.json('whoami')).toMatchObject({ name: 'admin' });
  await served.stop();

  await served.start(['--reset-admin-token']);
  expect(served.token).not.toBe(given);
  expect(await served.json('whoami')).toMatchObject({ name: 'admin' });
});

test('a refusal to start is a message and exit code 1', async () => {
  await served.start();
  const refusals = [
    [['--port', '0'], /data/],
    [['--data', 'other', '--port', new URL(served.url).port], /in use/],
    [['--data', 'other', '--port', '0', '--config', 'missing.yaml'], /missing\.yaml/],
  ] as const;
  for (const [args, cause] of refusals) {
    const { code, stderr } = await runCli(['serve', ...args], { cwd: served.folder });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) });
    expect(stderr).not.toMatch(/\n\s+at /);
  }
});
