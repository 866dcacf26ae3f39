import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, jest, test } from '@jest/globals';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';

const server = useServer();

/** The answer to a request whose body never comes. */
async function answerToHeaders(path: string, token: string | undefined, length = 100) {
  const headers = { 'content-length': length, ...(token && { authorization: `Bearer ${token}` }) };
  const sent = request(`${server.url}${path}`, { method: 'POST', headers });
  sent.flushHeaders();
  const [response] = await once(sent, 'response');
  const { code } = (await json(response)) as { code: string };
  sent.destroy();
  return code;
}

test('no body is read before its token is checked', async () => {
  await server.admin.createAgent({ name: 'refunds', config: { instructions: 'Work.' } });
  const { id } = await server.admin.requestRun({ agent: 'refunds', claim: true });
  const { token: removed } = await server.admin.addMember({ name: 'gone', role: 'editor' });
  await server.admin.removeMember({ member: 'gone' });

  const paths = ['/files', '/agents', '/search', '/mcp', `/runs/${id}/gateway`];
  for (const workspace of ['default', 'absent'])
    for (const path of paths.map((rest) => `/v1/workspaces/${workspace}${rest}`))
      for (const token of [undefined, 'wrong', removed])
        expect([path, await answerToHeaders(path, token)]).toEqual([path, 'unauthenticated']);
  expect(await answerToHeaders(`/v1/workspaces/default/runs/${id}/gateway`, ADMIN_TOKEN)).toBe('unauthenticated');
  expect(await answerToHeaders('/v1/nowhere', undefined)).toBe('not-found');
});

test("a webhook, whose signature needs the body, reads no more than a delivery's limit", async () => {
  expect(await answerToHeaders('/v1/hooks/default/any', undefined, 512 * 1024 + 1)).toBe('too-large');
});

test('a name that is far too long is refused before it is normalised', async () => {
  const name = `a${'\u0301\u0316'.repeat(50_000)}`;
  const normalise = jest.spyOn(String.prototype, 'normalize');
  const problems = [
    await refusal(server.admin.createAgent({ name, config: { instructions: 'Work.' } })),
    await refusal(server.admin.claimRun({ agents: [name] })),
    await refusal(server.admin.createAgent({ name: 'refunds', config: { instructions: 'Work.', queues: [name] } })),
  ];
  const longest = Math.max(...normalise.mock.contexts.map((text) => String(text).length));
  normalise.mockRestore();
  for (const { detail } of problems) expect(detail).toContain('A name is 1 to 128');
  expect(longest).toBeLessThan(1000);
});

test('a name of the greatest length is taken in either normal form', async () => {
  const name = 'ᾂ'.repeat(128);
  const agent = await server.admin.createAgent({ name: name.normalize('NFD'), config: { instructions: 'Work.' } });
  expect(agent.name).toBe(name);
});
