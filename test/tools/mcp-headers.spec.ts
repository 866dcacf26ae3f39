import { request } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';

const crm = useCrm({}, { connectors: {}, serve: { publicUrl: 'https://agents.example.com/revline' } });
const server = useServer({ config: crm.config });

async function gateway() {
  await server.admin.createAgent({ name: 'refunds', config: { instructions: 'Help.' } });
  const { id, gateway } = await server.admin.requestRun({ agent: 'refunds', claim: true });
  return { path: `runs/${id}/gateway`, token: gateway!.token };
}

test.each([
  ['the gateway', gateway],
  ["the assistants' endpoint", async () => ({ path: 'mcp', token: ADMIN_TOKEN })],
])('%s refuses a foreign origin and an unsupported version', async (_name, reach) => {
  const { path, token } = await reach();
  const url = new URL(`${server.url}/v1/workspaces/default/${path}`);
  const authorization = `Bearer ${token}`;
  const connect = async (headers: object) => {
    const client = new Client({ name: 'test', version: '1' });
    const transport = new StreamableHTTPClientTransport(url, {
      requestInit: { headers: { authorization, ...headers } },
    });
    return client.connect(transport).then(
      () => client.listTools().then(() => 200),
      ({ code }) => code,
    );
  };
  for (const origin of [server.url, 'https://agents.example.com']) expect(await connect({ origin })).toBe(200);
  for (const origin of ['https://other.example', 'http://agents.example.com', 'http://127.0.0.1:1', 'null', ''])
    expect([origin, await connect({ origin })]).toEqual([origin, 403]);
  expect(await connect({ origin: 'https://other.example', authorization: 'Bearer wrong' })).toBe(403);
  expect(await connect({ 'mcp-protocol-version': '2025-03-26' })).toBe(200);
  expect(await connect({ 'mcp-protocol-version': '1999-01-01' })).toBe(400);

  // After DNS rebinding a page's origin and the Host header agree. fetch cannot set Host.
  const asPageOf = (host: string) =>
    new Promise((resolve) => {
      const options = { method: 'POST', headers: { authorization, host, origin: `http://${host}` } };
      const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
      request(url, options, (response) => resolve(response.resume().statusCode)).end(ping);
    });
  const hosts = ['rebound.example', 'localhost.rebound.example', 'localhost', '[::1]'];
  expect(await Promise.all(hosts.map((host) => asPageOf(`${host}:${url.port}`)))).toEqual([403, 403, 200, 200]);
});
