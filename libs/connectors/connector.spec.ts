import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { afterEach, describe, expect, test } from '@jest/globals';
import { systemClock } from '#libs/clock/clock';
import { CRM_PROGRAM, useCrm } from '../../test/support/crm.js';
import { Connector } from './connector.js';
import { ConnectorsSettings } from './settings.js';

const crm = useCrm();
const TOKEN = 'operators-own-token';
let connector: Connector;
let listening: ChildProcess | undefined;

async function listen(port = 0) {
  listening = spawn(process.execPath, [CRM_PROGRAM, String(port)], { cwd: crm.folder });
  return Number(await once(listening.stdout!, 'data'));
}

async function stopListening() {
  if (listening?.kill()) await once(listening, 'exit');
}

function connect(settings: object) {
  const host = {
    folder: crm.folder,
    env: { CRM_TOKEN: TOKEN },
    clock: systemClock,
    onDiagnostic() {},
    onToolsChanged() {},
  };
  connector = new Connector('crm', ConnectorsSettings.parse({ crm: settings }).crm, host);
}

const never = new AbortController().signal;
const call = (input: Record<string, unknown> = {}) =>
  connector.withSession(undefined, never, (session) => session.callTool('refund', input));
const succeeded = { content: [{ text: expect.stringMatching(/^refund is call/) }] };

afterEach(() => Promise.all([connector.close(), stopListening()]));

const overStdio = async () => ({ command: process.execPath, args: [CRM_PROGRAM], secretEnv: ['CRM_TOKEN'] });
const overHttp = async () => ({ url: `http://127.0.0.1:${await listen()}/mcp`, tokenEnv: 'CRM_TOKEN' });

describe.each([
  ['stdio', overStdio],
  ['Streamable HTTP', overHttp],
])('over %s', (_name, reach) => {
  test('every page of tools is listed, and a secret is sent but never comes back', async () => {
    connect(await reach());
    const tools = await connector.withSession(undefined, never, (session) => session.listTools());
    expect(tools.map(({ name }) => name)).toEqual(['find_customer', 'refund', 'delete_customer']);
    const redacted = expect.stringContaining('[redacted] is not allowed');
    expect(await call({ behave: 'fail' })).toMatchObject({ isError: true, content: [{ text: redacted }] });
    await expect(call({ behave: 'throw' })).rejects.toMatchObject({ message: redacted, mayHaveActed: false });
    const generic = call({ behave: 'throw', code: -32000 });
    await expect(generic).rejects.toMatchObject({ message: redacted, mayHaveActed: false });
    expect(crm.calls()[0].token).toContain(TOKEN);
  });

  test('a huge reply fails its own call, and not one beside it', async () => {
    connect(await reach());
    const beside = call({ behave: 'wait' });
    const huge = { message: 'sent a reply past the limit of 4 MiB', mayHaveActed: true };
    await expect(call({ behave: 'huge' })).rejects.toMatchObject(huge);
    crm.signal('release');
    expect(await beside).toMatchObject(succeeded);
  });

  test('a call that hangs times out, and the next is served', async () => {
    connect({ ...(await reach()), timeoutSeconds: 2 });
    const timedOut = { message: 'gave no answer in 2 s', mayHaveActed: true };
    await expect(call({ behave: 'wait' })).rejects.toMatchObject(timedOut);
    expect(await call()).toMatchObject(succeeded);
  });
});

test('a process that dies fails its own call, and not one beside it or after it', async () => {
  connect(await overStdio());
  const beside = call({ behave: 'wait' });
  await expect(call({ behave: 'die' })).rejects.toMatchObject({ mayHaveActed: true });
  expect(await call()).toMatchObject(succeeded);
  crm.signal('release');
  expect(await beside).toMatchObject(succeeded);
});

test("a command runs in the operator's folder, with a minimal environment", async () => {
  connect({ ...(await overStdio()), env: { REGION: 'eu' } });
  const { content } = await call({ behave: 'environment' });
  const { names, folder } = JSON.parse((content[0] as { text: string }).text);
  const minimal = ['HOME', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'USER'];
  expect(names.filter((name: string) => !minimal.includes(name)).sort()).toEqual(['CRM_TOKEN', 'REGION']);
  expect(folder).toBe(realpathSync(crm.folder));
});

test('a server that dies in a call may have acted; restarted, it gets the next call once', async () => {
  const port = await listen();
  connect({ url: `http://127.0.0.1:${port}/mcp` });
  await call();
  await stopListening();
  await listen(port);
  expect(await call()).toMatchObject({ content: [{ text: 'refund is call 2' }] });
  await expect(call({ behave: 'die' })).rejects.toMatchObject({ mayHaveActed: true });
  await expect(call()).rejects.toMatchObject({ mayHaveActed: false });
});

test('a command that does not exist has not acted', async () => {
  connect({ command: './no-such-program' });
  const missing = { message: 'has a command that cannot be run (ENOENT)', mayHaveActed: false };
  await expect(call()).rejects.toMatchObject(missing);
});
