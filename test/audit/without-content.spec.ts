import { beforeEach, expect, test } from '@jest/globals';
import { ProblemError, send } from '#libs/api/client';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, collect, refusal, useServer } from '../support/server.js';

const server = useServer();
const { admin } = server;
const [agent, TEXT] = ['refunds', 'Jürgen of Große Straße'];

beforeEach(async () => {
  await admin.createAgent({ name: agent, config: { instructions: TEXT } });
  await admin.requestRun({ agent, input: TEXT });
});

async function both(client, input) {
  const before = (await server.head()) + 1;
  const streamed = await collect(await client.streamEvents({ before, ...input }));
  return [(await client.listEvents(input)).items, streamed];
}

test('content=false gives the same entries and no content, listed or streamed', async () => {
  const whole = await server.events();
  expect(JSON.stringify(whole)).toContain(TEXT);
  const bare = whole.map(({ entry }) => ({ entry, content: {} }));
  expect(await both(admin, { content: false })).toEqual([bare, bare]);
});

test('a limited token gets entries whatever it asks for, and no other route, even as an admin', async () => {
  const { token } = await admin.issueToken({ member: 'admin', content: false });
  const bare = await server.events({ content: false });
  for (const input of [{}, { content: true }]) expect(await both(server.clientFor(token), input)).toEqual([bare, bare]);

  const open = [];
  for (const [name, route] of Object.entries<Route>(routes).filter(([, { signed }]) => !signed)) {
    const params = Object.fromEntries(Object.keys(route.params ?? {}).map((param) => [param, 1]));
    const status = await send({ url: server.url, token }, route, params).then(
      async (response) => (await response.body?.cancel(), response.status),
      (error: ProblemError) => error.problem.status,
    );
    if (status !== 403) open.push(name);
  }
  expect(open.sort()).toEqual(['getMe', 'listEvents', 'streamEvents']);

  // What stands outside the route table.
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  expect((await fetch(`${server.url}/metrics`, { headers })).status).toBe(403);
  expect((await server.http('POST', '/otlp/v1/traces', {}, headers)).status).toBe(403);
  await admin.changeSettings({ agent, assistantAccess: true });
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'getAgent', arguments: { agent } } };
  expect(JSON.stringify((await server.http('POST', '/mcp', call, headers)).body)).toContain('This token is limited');
});

test("a limited token is no admin's last, and is only for a role that reads the log", async () => {
  const [{ id }] = (await admin.listTokens({ member: 'admin' })).items;
  expect(await admin.issueToken({ member: 'admin', content: false })).toMatchObject({ content: false });
  expect((await refusal(admin.revokeToken({ member: 'admin', id }))).code).toBe('last-admin');
  expect((await refusal(admin.addMember({ name: 'siem', role: 'worker', content: false }))).status).toBe(422);
});

test('a search can ignore case', async () => {
  const text = 'JÜRGEN of grosse';
  expect((await admin.searchContent({ text })).items).toEqual([]);
  const env = { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN };
  const { stdout } = await runCli(['search', text, '--ignore-case', '--json'], { env });
  expect(JSON.parse(stdout)).toMatchObject([{ type: 'RevisionSaved' }, { type: 'RunRequested' }]);
});
