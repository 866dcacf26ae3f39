import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { createClient } from '#libs/api/client';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'refunds';
let publicUrl: string, strips: boolean, strays: string[];

/** It passes on no Host, and serves nothing outside its path. */
const proxy = createServer((sent, response) => {
  const { method, url = '', headers } = sent;
  if (!/^\/revline\b/.test(url)) return void response.writeHead(404).end(String(strays.push(url)));
  const path = strips ? url.replace(/^\/revline\/?/, '/') : url;
  const onward = request(server.url + path, { method, headers: { ...headers, host: 'upstream' } }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
  );
  sent.pipe(onward).on('error', () => response.destroy());
  response.on('close', () => onward.destroy());
});

beforeEach(async () => {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  [publicUrl, strips, strays] = [`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/revline`, true, []];
  const config = join(server.data, 'revline.json');
  writeFileSync(config, JSON.stringify({ serve: { publicUrl: `${publicUrl}/` } }));
  await server.restart({ config });
  await server.admin.createAgent({ name: agent, config: { instructions: 'Refund small orders.' } });
});
afterEach(() => proxy.close().closeAllConnections());

test('the gateway, OpenAPI and /docs have the public address', async () => {
  const { gateway } = await createClient({ url: publicUrl, token: ADMIN_TOKEN }).requestRun({ agent, claim: true });
  expect(gateway!.url).toMatch(`${publicUrl}/v1/workspaces/default/runs/`);
  const ping = await fetch(gateway!.url, {
    method: 'POST',
    headers: { authorization: `Bearer ${gateway!.token}` },
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  });
  expect(ping.status).toBe(200);
  expect(await (await fetch(`${publicUrl}/openapi.json`)).json()).toMatchObject({ servers: [{ url: publicUrl }] });
  expect(await (await fetch(`${publicUrl}/docs`)).text()).toContain('src="/revline/docs/static/');
});

describeInChromium('behind a proxy with a path', server, (openTab) => {
  test.each([true, false])('the console works (the proxy strips the path: %s)', async (stripping) => {
    strips = stripping;
    const tab = await openTab('/agents/refunds', ADMIN_TOKEN);
    await tab.see('Refund small orders.');

    // That was the server itself, whose sign-in the proxied console does not share.
    await tab.page.goto(publicUrl);
    await tab.page.getByLabel('Token').fill(ADMIN_TOKEN);
    await tab.press('Sign in');
    await tab.press(agent, 'link');
    await tab.see('Refund small orders.');
    expect(tab.page.url()).toMatch(`${publicUrl}/agents/refunds`);
    await tab.page.reload();
    await tab.see('Refund small orders.');
    expect(strays).toEqual([]);
  });
});
