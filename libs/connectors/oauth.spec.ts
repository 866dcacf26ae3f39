import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { Connector } from './connector.js';
import { ConnectorsSettings } from './settings.js';

const SECRET = 'a client+secret';
const clock = new ManualClock();
const sessions = new Map<string, StreamableHTTPServerTransport>();
let [takes, valid, grants, calls] = ['basic', [] as string[], [] as object[], 0];
let url: string;
let connector: Connector;

/** The SDK's own server, behind a stand-in for an authorisation server. */
const hosted = createServer(async (request, response) => {
  const { authorization = '', 'mcp-session-id': id } = request.headers;
  if (request.url === '/token') {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const isBasic = authorization === `Basic ${btoa('revline:a%20client%2Bsecret')}`;
    if (!(takes === 'basic' ? isBasic : takes === 'body' && form.client_secret === SECRET))
      return response.writeHead(401).end(JSON.stringify({ error: 'invalid_client', error_description: SECRET }));
    grants.push(form);
    valid.push(randomUUID());
    return response.end(JSON.stringify({ access_token: valid.at(-1), token_type: 'Bearer', expires_in: 3600 }));
  }
  if (!valid.includes(authorization.replace('Bearer ', ''))) return response.writeHead(401).end();
  return (sessions.get(id as string) ?? (await newSession())).handleRequest(request, response);
});

async function newSession() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
  });
  const server = new McpServer({ name: 'hosted', version: '1' });
  server.registerTool('refund', {}, ({ requestInfo }) => ({
    content: [{ type: 'text', text: `${++calls}: ${requestInfo!.headers.authorization} ${SECRET}` }],
  }));
  await server.connect(transport);
  return transport;
}

const oauth = () => ({ tokenUrl: `${url}/token`, clientId: 'revline', clientSecretEnv: 'SECRET', scope: 'a b' });
const call = () =>
  connector.withSession(undefined, new AbortController().signal, (session) => session.callTool('refund', {}));

beforeEach(async () => {
  [takes, valid, grants, calls] = ['basic', [], [], 0];
  await once(hosted.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(hosted.address() as AddressInfo).port}`;
  const { crm } = ConnectorsSettings.parse({ crm: { url: `${url}/mcp`, oauth: oauth() } });
  const host = { folder: '.', env: { SECRET }, clock, onDiagnostic() {}, onToolsChanged() {} };
  connector = new Connector('crm', crm, host);
});

afterEach(async () => {
  await connector.close();
  hosted.closeAllConnections();
  await once(hosted.close(), 'close');
});

test('sessions share a token, which is blotted out, and renewed before it expires or once it is revoked', async () => {
  await Promise.all([call(), call()]);
  expect(grants).toEqual([{ grant_type: 'client_credentials', scope: 'a b', resource: `${url}/mcp` }]);
  await clock.advance(3_550_000);
  await call();
  expect(grants).toHaveLength(2);
  valid = [];
  await Promise.all([call(), call()]);
  expect(grants).toHaveLength(3);
  expect(await call()).toEqual({ content: [{ type: 'text', text: '6: Bearer [redacted] [redacted]' }] });
});

test('a refused secret is named as the cause, and has made no call; one that belongs in the body goes there', async () => {
  await call();
  [takes, valid] = ['nothing', []];
  const message = 'got no OAuth token: its tokenUrl answered with HTTP status 401 (invalid_client)';
  await expect(call()).rejects.toMatchObject({ message, mayHaveActed: false });
  takes = 'body';
  await call();
  expect(calls).toBe(2);
});

test('each session is ended with DELETE', async () => {
  sessions.clear();
  await Promise.all([call(), call()]);
  expect(sessions.size).toBe(2);
  await connector.close();
  expect(sessions.size).toBe(0);
});

test('a second source of the bearer token is refused', () => {
  const { error } = ConnectorsSettings.safeParse({ crm: { url, oauth: oauth(), tokenEnv: 'TOKEN' } });
  expect(error?.issues).toMatchObject([{ path: ['crm', 'oauth'] }]);
});
