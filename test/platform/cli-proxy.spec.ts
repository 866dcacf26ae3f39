import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { until } from '../support/until.js';

/** It reaches this machine, and yet is no loopback address, which would never go to a proxy. */
const ELSEWHERE = '0.0.0.0';

const served = new Served();
let asked: string[];
let env: NodeJS.ProcessEnv;

const proxy = createServer(({ method, url = '', headers }, response) => {
  asked.push(`${method} ${url} ${headers['proxy-authorization']}`);
  if (!url.includes('/v1/workspaces/')) return void response.writeHead(204).end();
  request(served.url + new URL(url).pathname, { headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
  ).end();
}).on('connect', ({ url }, socket) => {
  asked.push(`CONNECT ${url}`);
  socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
});

beforeAll(async () => {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const address = `ann:pass@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const unset = { http_proxy: undefined, https_proxy: undefined, no_proxy: undefined, NO_PROXY: undefined };
  env = { ...unset, HTTP_PROXY: address, HTTPS_PROXY: `http://${address}` };
  const desk = { url: `http://${ELSEWHERE}:${address.split(':').at(-1)}/tickets`, secretEnv: 'DESK_SECRET' };
  const config = served.write('revline.json', JSON.stringify({ alertEndpoints: { desk } }));
  await served.start(['--config', config], { ...env, DESK_SECRET: `whsec_${btoa('a secret for the desk')}` });
});
beforeEach(() => void (asked = []));
afterAll(async () => {
  await served.remove();
  proxy.close().closeAllConnections();
});

const elsewhere = () => served.url.replace('127.0.0.1', ELSEWHERE);
const SIGNED_IN = `Basic ${btoa('ann:pass')}`;

test('a command reaches another host through HTTP_PROXY, and through a tunnel of HTTPS_PROXY', async () => {
  expect(await served.ok(['whoami', '--url', elsewhere()], { env })).toContain('admin');
  expect(asked.splice(0)).toEqual([`GET ${elsewhere()}/v1/workspaces/default/me ${SIGNED_IN}`]);
  const { stderr } = await served.run(['whoami', '--url', elsewhere().replace('http', 'https')], { env });
  expect(stderr).toMatch(/Proxy response \(403\)[^]*HTTPS_PROXY/);
  expect(asked).toEqual([`CONNECT ${new URL(elsewhere()).host}`]);
});

test('loopback, and what NO_PROXY names, is reached directly', async () => {
  await served.ok('whoami', { env: { ...env, HTTPS_PROXY: `socks5h://${env.HTTP_PROXY}` } });
  await served.ok(['whoami', '--url', elsewhere()], {
    env: { ...env, no_proxy: '', NO_PROXY: `example.com,${ELSEWHERE}` },
  });
  expect(asked).toEqual([]);
});

test.each(['key:', 'ann:100%sure'])('the login %s reaches the proxy as it was typed', async (login) => {
  await served.ok(['whoami', '--url', elsewhere()], {
    env: { ...env, HTTP_PROXY: env.HTTP_PROXY!.replace('ann:pass', login) },
  });
  expect(asked).toEqual([expect.stringContaining(`Basic ${btoa(login)}`)]);
});

test("the server's own requests go through it", async () => {
  const { client } = served;
  await client.createAgent({ name: 'refunds', config: { instructions: 'Work.' } });
  await served.ok('alerts refunds --endpoint desk');
  const { id: run, lease } = await client.requestRun({ agent: 'refunds', claim: true });
  await client.finishRun({ run, lease: lease!, outcome: 'failed' });
  await until(() => expect(asked).toEqual([expect.stringMatching(`^POST http://${ELSEWHERE}:\\d+/tickets Basic`)]));
});

test('an address that cannot be read is named, and not quoted', async () => {
  const { code, stderr } = await served.run('whoami', { env: { ...env, HTTPS_PROXY: 'http://ann:se/cret@proxy:1' } });
  expect([code, stderr]).toEqual([2, expect.stringContaining('HTTPS_PROXY must be an address')]);
  expect(stderr).not.toContain('cret');
});
