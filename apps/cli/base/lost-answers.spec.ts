import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { createClient } from '#libs/api/client';
import { recoveringLostAnswers } from './lost-answers.js';

test('a change whose answer is lost is sent again under its key, and the next gets a new one', async () => {
  const keys: unknown[] = [];
  const server = createServer((request, response) =>
    keys.push(request.headers['idempotency-key']) === 1 ? request.socket.destroy() : response.end('{}'),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = recoveringLostAnswers(createClient({ url, token: 'any' }));
  try {
    await client.requestRun({ agent: 'a' });
    await client.requestRun({ agent: 'a' });
  } finally {
    server.close();
  }
  expect(keys).toEqual([expect.any(String), keys[0], expect.not.stringMatching(String(keys[0]))]);
});
