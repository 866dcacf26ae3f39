import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';

const server = useServer();
const { admin } = server;
const agent = 'refunds';

const create = () => admin.createAgent({ name: agent, config: { instructions: 'Refund.' } });
const activate = (instructions: string) => admin.forkRevision({ agent, config: { instructions }, activate: true });
const tokenOf = async (role) => (await admin.addMember({ name: role, role })).token;

async function read({ token = ADMIN_TOKEN, tag = undefined as string | undefined, query = '' } = {}) {
  const headers = { authorization: `Bearer ${token}`, ...(tag && { 'if-none-match': tag }) };
  const answer = await server.http('GET', `/agents/${agent}/release${query}`, undefined, headers);
  return { status: answer.status, body: answer.body, tag: answer.headers.get('etag')! };
}

/** Resolves once the server has begun to wait. */
async function waiting(token = ADMIN_TOKEN) {
  const { tag } = await read({ token });
  const began = server.clock.whenAskedFor(47_500);
  const answer = read({ token, tag, query: '?waitSeconds=47.5' });
  await began;
  return { answer, tag };
}

test('a worker reads the release, whose tag changes only with its meaning', async () => {
  await create();
  const token = await tokenOf('worker');
  const first = await read({ token });
  expect(first.body).toEqual({
    position: await server.head(),
    mode: 'dry-run',
    paused: false,
    active: await admin.getRevision({ agent, revision: 1 }),
    rollout: null,
  });

  await admin.forkRevision({ agent, config: { instructions: 'A draft.' } });
  await admin.requestRun({ agent, input: 'x' });
  await server.restart();
  for (const tag of [first.tag, `W/${first.tag}`, `"other", ${first.tag}`])
    expect(await read({ token, tag })).toEqual({ status: 304, body: undefined, tag: first.tag });

  await activate('Ask first.');
  expect(await read({ tag: first.tag, query: '?waitSeconds=60' })).toMatchObject({ body: { active: { number: 3 } } });
  expect(await read({ query: `?asOf=${first.body.position}` })).toEqual(first);
  expect((await read({ query: '?waitSeconds=301' })).status).toBe(422);
});

test('a release that was read before shows the latest position, and nothing that was erased since', async () => {
  await create();
  await admin.forkRevision({ agent, config: { instructions: 'Ask.' }, activate: true, description: 'For Ann' });
  const positions = [await server.head()];
  const { tag, body } = await read();
  await admin.requestRun({ agent });
  expect((await read()).body).toEqual({ ...body, position: positions[0] + 1 });
  await server.http('POST', '/erasures', { positions, pieces: ['note'], reason: 'Asked for' });
  expect(await read()).toMatchObject({ tag, body: { active: { description: null } } });
});

test('a wait ends with each change', async () => {
  await create();
  for (const [change, release] of [
    [() => activate('Ask first.'), { active: { number: 2, config: { instructions: 'Ask first.' } } }],
    [() => admin.rollBack({ agent, to: 1 }), { active: { number: 1 } }],
    [() => admin.promoteAgent({ agent }), { mode: 'live' }],
    [() => admin.stopAgent({ agent }), { paused: true }],
    [() => admin.resumeAgent({ agent }), { paused: false }],
    [() => admin.returnToDryRun({ agent }), { mode: 'dry-run' }],
  ] as const) {
    const { answer, tag } = await waiting();
    await change();
    expect(await answer).toMatchObject({ status: 200, body: release });
    expect((await answer).tag).not.toBe(tag);
  }
});

test('without a change, a wait ends at its time, with its token, or with the server', async () => {
  await create();
  const timed = await waiting();
  await admin.issueToken({ member: 'admin' });
  await server.pass(47_500);
  expect(await timed.answer).toEqual({ status: 304, body: undefined, tag: timed.tag });

  const revoked = await waiting(await tokenOf('worker'));
  await admin.revokeToken({ member: 'worker', id: (await admin.listTokens({ member: 'worker' })).items[0].id });
  expect((await revoked.answer).status).toBe(401);

  const stopped = await waiting();
  await server.stop();
  expect((await stopped.answer).status).toBe(304);
});

test('under hidden source only a worker or an admin gets the source, under a tag of its own', async () => {
  await create();
  await server.restart({ hideAgentSource: true });
  const whole = await read({ token: await tokenOf('worker') });
  expect(whole.body.active.config).toEqual({ instructions: 'Refund.' });
  expect((await read()).body.active.config).toEqual({ instructions: 'Refund.' });
  const withheld = await read({ token: await tokenOf('operator'), tag: whole.tag });
  expect(withheld.body.active.config).toMatchObject({ extra: { sourceWithheld: true } });
  expect(JSON.stringify(withheld.body)).not.toContain('Refund.');
});
