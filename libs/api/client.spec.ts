import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { type Client, createClient } from './client.js';

const server = createServer();
let url: string;
beforeEach(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate'] });
});
afterEach(async () => {
  jest.useRealTimers();
  server.closeAllConnections();
  await once(server.close(), 'close');
});

async function expectToGiveUp(call: Promise<unknown>, seconds: number) {
  const outcome = call.catch((error) => error);
  await jest.advanceTimersByTimeAsync(seconds * 1000);
  expect(await outcome).toMatchObject({ name: 'TimeoutError', message: `${url} gave no answer within ${seconds} s.` });
}

test.each<[string, number | undefined, (client: Client) => Promise<unknown>, number]>([
  ['a call', undefined, (client) => client.getMe(), 30],
  ['a long poll', undefined, (client) => client.claimRun({ waitSeconds: 60 }), 90],
  ['a slow call', undefined, (client) => client.refreshConnector({ connector: 'crm' }), 300],
  ["a call under its client's limit", 5, (client) => client.getMe(), 5],
  ['a call under its own limit', 5, (client) => client.getMe({}, { timeoutSeconds: 7 }), 7],
])('%s gives up on a server that never answers', async (_, timeoutSeconds, call, seconds) => {
  const made = call(createClient({ url, token: 't', timeoutSeconds }));
  await once(server, 'request');
  await expectToGiveUp(made, seconds);
});

test('a call gives up on an answer that stops halfway', async () => {
  server.once('request', (_, response) => response.writeHead(200, { 'revline-position': 1 }).write('{"name":'));
  let made!: Promise<unknown>;
  await new Promise((onPosition) => (made = createClient({ url, token: 't' }).getMe({}, { onPosition })));
  await expectToGiveUp(made, 30);
});

test('a stream outlives the limit, and ends once its keep-alives stop', async () => {
  const opened = createClient({ url, token: 't' }).streamHead();
  const [, response] = (await once(server, 'request')) as [unknown, ServerResponse];
  response.flushHeaders();
  const heads = (await opened)[Symbol.asyncIterator]();
  for (const position of [1, 2]) {
    const next = heads.next();
    await jest.advanceTimersByTimeAsync(40_000);
    response.write(`data: {"position":${position}}\n\n`);
    expect((await next).value).toEqual({ position });
  }
  await expectToGiveUp(heads.next(), 45);
});
