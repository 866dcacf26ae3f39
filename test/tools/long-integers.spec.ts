import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Crm } from '../support/crm.js';
import { askedApproval, HeldRun } from '../support/gateway.js';
import { ADMIN_TOKEN, TestServer } from '../support/server.js';
import { answer } from './ledger-connector.js';

const file = new Crm();
const server = new TestServer({ config: file.config });
const agent = 'books';
const tools = ['stdio.post', 'json.post', 'events.post'];
const id = '9007199254740993';

const hosted = createServer(async (request, response) => {
  const reply = answer(await text(request));
  if (!reply) return response.writeHead(202).end();
  if (request.url === '/json') return response.writeHead(200, { 'content-type': 'application/json' }).end(reply);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`: hello\r\nid: 1\r\ndata: ${reply.replace(',"result"', ',\r\ndata: "result"')}\r\n\r\n`);
});

beforeAll(async () => {
  await once(hosted.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(hosted.address() as AddressInfo).port}`;
  const stdio = { command: process.execPath, args: [fileURLToPath(new URL('ledger-connector.js', import.meta.url))] };
  file.configure({}, { connectors: { stdio, json: { url: `${url}/json` }, events: { url: `${url}/events` } } });
  await server.create();
  await server.admin.createAgent({ name: agent, config: { instructions: 'Help.', tools, gates: tools } });
  await server.admin.changeSettings({ agent, recordFixtures: true, assistantAccess: true });
  await server.admin.promoteAgent({ agent });
});

afterAll(async () => {
  await server.destroy();
  hosted.close();
  file.remove();
});

test.each(tools)('every digit goes to %s and back, through an approval, a fixture and the list', async (name) => {
  const { admin } = server;
  const run = await HeldRun.of(admin.requestRun({ agent, claim: true }));
  const { inputSchema } = (await run.mcp.listTools()).tools.find(({ title }) => title === name)!;
  expect(inputSchema.properties).toMatchObject({ book: { enum: [id] } });
  expect(inputSchema.properties!.id).toEqual({ type: 'integer', minimum: 0 });
  new Ajv2020().compile(inputSchema);

  const input = { id, memo: id, lines: [{ id }], other: id };
  const calling = run.mcp.callTool({ name, arguments: input });
  const approval = await askedApproval(admin, run.id);
  expect((await admin.approveCall({ approval })).arguments).toEqual(input);
  const reply = {
    content: [{ text: `{"id":${id},"memo":"${id}","lines":[{"id":${id}}],"other":"${id}"}` }],
    structuredContent: { id: '820982911946154508', sum: 0.5 },
  };
  expect(await calling).toMatchObject(reply);

  const replay = { agent, revision: 1, replayOf: run.id, fixtures: true, claim: true };
  const again = await HeldRun.of(admin.requestTestRun(replay));
  expect(await again.mcp.callTool({ name, arguments: input })).toMatchObject(reply);
});

test('a number that may have been rounded gets an error result at either endpoint, and nothing is done', async () => {
  const { gateway } = await server.admin.requestTestRun({ agent, revision: 1, claim: true });
  const call = async ({ url, token }, name: string, input: string) => {
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${input}}}`;
    const response = await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body });
    return (await response.json()).result;
  };
  const assistant = { url: `${server.url}/v1/workspaces/default/mcp`, token: ADMIN_TOKEN };
  const head = await server.head();
  for (const number of [id, `-${id}`, `${id}.0`, '9.007199254740993e15', '9007199254740992', `1${'0'.repeat(23)}`]) {
    const refused = { isError: true, content: [{ text: expect.stringContaining('exact digits in quotes') }] };
    expect(await call(gateway, 'stdio__post', `{"lines":[{"id":${number}}]}`)).toMatchObject(refused);
    const input = `{"agent":"${agent}","revision":1,"input":${number}}`;
    expect(await call(assistant, 'requestTestRun', input)).toMatchObject(refused);
  }
  expect(await call(gateway, 'stdio__post', '{"memo":"\\ud800"}')).toMatchObject({ isError: true });
  expect(await server.head()).toBe(head);
  const harmless = `{"id":9007199254740991,"mole":6.02e23,"third":0.3333333333333333333,"memo":"\\"${id}"}`;
  expect(await call(gateway, 'stdio__post', harmless)).toMatchObject({ isError: false });
});
