import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from '@jest/globals';
import { COMMANDS } from '../../apps/cli/commands.js';
import { runCli, servedForTests, spawnCli } from '../support/cli.js';

const served = servedForTests();
const noToken = { REVLINE_TOKEN: '' };

describe('the connection', () => {
  test('takes the token from ./data, or from --data before REVLINE_TOKEN', async () => {
    expect(await served.ok('whoami', { env: noToken })).toMatch(/Member +admin\nRole +admin\nWorkspace +default/);
    const elsewhere = { cwd: '/', env: { REVLINE_TOKEN: 'wrong' } };
    expect(await served.json(['whoami', '--data', served.data], elsewhere)).toMatchObject({ name: 'admin' });
  });

  test('takes its flags before the command too', async () => {
    const { stdout } = await runCli(['--url', `${served.url}/`, '--data', served.data, '--json', 'whoami']);
    expect(JSON.parse(stdout)).toMatchObject({ name: 'admin', url: served.url });
  });

  test('says how to get a token, and never quotes a bad one', async () => {
    const missing = await served.run('whoami --data nowhere');
    expect(missing).toMatchObject({ code: 1, stderr: expect.stringMatching(/nowhere.admin-token[^]*revline serve/) });
    for (const REVLINE_TOKEN of ['secret-1', 'secret\n2']) {
      const { code, stderr } = await served.run('whoami', { env: { REVLINE_TOKEN } });
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('REVLINE_TOKEN') });
      expect(stderr).not.toContain('secret');
    }
  });

  test('tells another kind of server, a broken connection and a stopped server apart', async () => {
    const other = createServer((request, response) =>
      request.url?.endsWith('/me') ? response.writeHead(404).end() : request.socket.destroy(),
    ).listen(0, '127.0.0.1');
    await once(other, 'listening');
    const env = { REVLINE_URL: `http://127.0.0.1:${(other.address() as AddressInfo).port}` };
    const failures = [await served.run('whoami', { env }), await served.run('agents', { env })];
    await once(other.close(), 'close');
    expect([...failures, await served.run('agents', { env })]).toMatchObject([
      { code: 1, stderr: expect.stringContaining('not as Revline does') },
      { code: 1, stderr: expect.stringContaining('broke before the answer') },
      { code: 1, stderr: expect.stringMatching(/No server is running at .*\nhint: Start one with `revline serve`/) },
    ]);
  });
});

describe('usage', () => {
  test.each([
    ['agnts', /Did you mean agents/],
    ['agents --colour', /unknown option '--colour'\nUsage: revline agents/],
    ['agents --as-of yesterday', /such as 2027-01-04T09:30:00Z/],
    ['agents --url localhost:7450', /an address such as http/],
    ['members create x', /commands of members: list, add,/],
    ['serve --port 70000', /0 to 65535/],
  ])('`%s` exits 2', async (command, complaint) => {
    expect(await served.run(command)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(complaint) });
  });

  test('help and the version exit 0, and no command at all exits 2', async () => {
    expect(await served.ok('--help')).toContain('serve');
    expect(await served.ok('--version')).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect(await runCli([])).toMatchObject({ code: 2, stderr: expect.stringContaining('Usage: revline') });
  });

  test('each command is registered under its own name', async () => {
    const inHelp = [...(await served.ok('--help')).matchAll(/^ {2}(\w[\w-]*) /gm)].map(([, name]) => name);
    expect(inHelp).toEqual([...Object.values(COMMANDS).flatMap(Object.keys), 'help']);
  });

  test('the help lists the commands under the heading of their group', async () => {
    const help = await served.ok('--help');
    for (const [heading, commands] of Object.entries(COMMANDS))
      expect(help).toContain(`\n${heading}:\n  ${Object.keys(commands)[0]} `);
  });

  test("a command loads neither the other commands nor the routes' schemas", async () => {
    const { stderr } = await served.run('whoami', { env: { NODE_DEBUG: 'esm' } });
    const loaded = new Set(stderr.match(/(?<=dist\/)(apps\/cli\/(features|server|demo)\/|libs\/api\/routes)[\w/-]*/g));
    expect([...loaded]).toEqual(['apps/cli/features/access/whoami']);
  });
});

describe('output', () => {
  test('control characters in text are shown as escapes, and --json keeps them', async () => {
    const title = 'a\x1b[2Jb\nc\x9bd\u202ee';
    await served.client.createAgent({ name: 'titled', config: { title, instructions: 'Work.' } });
    expect(await served.ok('agents')).toBe(
      'NAME    ACTIVE  MODE     TITLE\ntitled  1       dry run  a\\u001b[2Jb\\nc\\u009bd\\u202ee\n',
    );
    const json = await served.ok('agents --json');
    expect(json).not.toMatch(/[^\P{Cc}\n]/u);
    expect(JSON.parse(json)).toMatchObject([{ title }]);
  });

  test('under --json a refusal is also printed as its problem document', async () => {
    const { code, stdout, stderr } = await served.run('agents --json', { env: { REVLINE_TOKEN: 'wrong' } });
    expect({ code, problem: JSON.parse(stdout) }).toMatchObject({ code: 1, problem: { code: 'unauthenticated' } });
    expect(stderr).toMatch(/^error: /);
  });

  test('a reader that leaves early is no error', async () => {
    const child = spawnCli(['agents'], served.options());
    child.stdout.destroy();
    expect(await Promise.all([once(child, 'close'), text(child.stderr)])).toEqual([[0, null], '']);
  });
});
