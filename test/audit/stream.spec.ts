import { once } from 'node:events';
import { get, type IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, jest, test } from '@jest/globals';
import { followEvents } from '#libs/api/follow';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { LIMITS } from '#libs/configuration/limits';
import { KEEP_ALIVE_MILLISECONDS } from '../../apps/server/platform/bus/feed.js';
import { ContentReader } from '../../apps/server/platform/content/content-reader.js';
import { Views } from '../../apps/server/platform/workspaces/views.js';
import { eventually } from '../support/gateway.js';
import { ADMIN_TOKEN, collect, refusal, useServer } from '../support/server.js';

const server = useServer();
const create = (name: string) => server.admin.createAgent({ name, config: { instructions: 'Pay.\u2028\n\ndata: x' } });
const positions = (events: LoggedEvent[]) => events.map(({ entry }) => entry.position);

async function take(events: AsyncIterator<LoggedEvent>, count: number) {
  const taken: LoggedEvent[] = [];
  while (taken.length < count) taken.push((await events.next()).value);
  return taken;
}

async function connect(query = '') {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const request = get(`${server.url}/v1/workspaces/default/events/stream${query}`, { headers });
  return ((await once(request, 'response'))[0] as IncomingMessage).on('error', () => {});
}

test('the stream gives what the list does, past and then live', async () => {
  await create('a');
  const events = followEvents(server.admin, { agent: 'a' });
  const past = await take(events, 3);
  await create('b');
  await Promise.all(Array.from({ length: 20 }, (_, input) => server.admin.requestRun({ agent: 'a', input })));
  expect([...past, ...(await take(events, 20))]).toEqual(await server.events({ agent: 'a' }));
  await events.return();
});

test('Last-Event-ID overrides after, and before ends the stream', async () => {
  await create('a');
  expect(positions(await collect(await server.admin.streamEvents({ after: 0, lastEventId: 2, before: 6 })))).toEqual([
    3, 4, 5,
  ]);
  expect((await refusal(server.admin.streamEvents({ lastEventId: 99 }))).detail).toContain('99 is past the head');
  expect((await server.http('GET', '/events/stream', undefined, { 'last-event-id': 'x' })).status).toBe(422);
});

test('a follower rides out a restart with no gap and no repeat', async () => {
  const connections: boolean[] = [];
  const port = Number(new URL(server.url).port);
  const events = followEvents(server.admin, {}, { onConnection: (connected) => connections.push(connected) });
  const before = await take(events, 3);
  await server.restart({ port });
  await create('a');
  expect(positions([...before, ...(await take(events, 3))])).toEqual([0, 1, 2, 3, 4, 5]);
  expect(connections).toEqual([true, false, true]);
  await events.return();
});

test('a stream ends when its token is revoked, and shows nothing from then on', async () => {
  const auditor = await server.member('audit-1', 'auditor');
  const after = await server.head();
  const seen = collect(await auditor.streamEvents({ after }));
  await server.admin.removeMember({ member: 'audit-1' });
  expect(await seen).toEqual([]);
  expect((await refusal(collect(followEvents(auditor, { after })))).status).toBe(401);
});

test('an idle stream sends keep-alives, and ends when its token expires', async () => {
  const expiresAt = new Date(server.clock.now() + 1000).toISOString();
  const { token } = await server.admin.issueToken({ member: 'admin', expiresAt });
  const after = await server.head();
  const expiring = collect(await server.clientFor(token).streamEvents({ after }));
  const idle = (await connect(`?after=${after}`)).setEncoding('utf8')[Symbol.asyncIterator]();
  expect((await idle.next()).value).toBe(': open\n\n');
  await server.clock.advance(KEEP_ALIVE_MILLISECONDS);
  expect((await idle.next()).value).toBe(': keep-alive\n\n');
  expect(await expiring).toEqual([]);
});

test('a scoped token follows only its agents', async () => {
  const scoped = await server.member('ops-1', 'operator', ['b']);
  await create('a');
  await create('b');
  const events = await collect(await scoped.streamEvents({ before: (await server.head()) + 1 }));
  expect(events.map(({ entry }) => entry.data.agent)).toEqual(['b', 'b', 'b']);
});

test('nothing is read ahead for a reader that has stalled', async () => {
  await create('a');
  const input = 'x'.repeat(400_000);
  for (let run = 0; run < 80; run++) await server.admin.requestRun({ agent: 'a', input });
  const { token } = await server.admin.addMember({ name: 'audit-1', role: 'auditor' });
  const stalled = await server.clientFor(token).streamEvents({ type: 'RunRequested' });
  await sleep(300);
  // What had been buffered for it would still arrive after this.
  await server.admin.removeMember({ member: 'audit-1' });
  expect((await collect(stalled)).length).toBeLessThan(60);
}, 30_000);

test('an idle follower is woken only by its own events, its end, or a change of its access', async () => {
  await create('a');
  await create('b');
  const scoped = await server.member('ops-1', 'operator', ['b']);
  const after = await server.head();
  const until = new Date(server.clock.now()).toISOString();
  const ofScope = followEvents(scoped, { after });
  const first = ofScope.next();
  const ofType = (await server.admin.streamEvents({ after, agent: 'a', type: 'AgentPaused' }))[Symbol.asyncIterator]();
  const byTime = collect(await server.admin.streamEvents({ after, agent: 'b', until }));
  const byPosition = collect(await server.admin.streamEvents({ after, agent: 'b', before: after + 5 }));

  const pulls = jest.spyOn(Views.prototype, 'at');
  for (let run = 0; run < 3; run++) await server.admin.requestRun({ agent: 'a' });
  expect(pulls).not.toHaveBeenCalled();
  pulls.mockRestore();

  await server.admin.pauseAgent({ agent: 'a' });
  expect(positions(await take(ofType, 1))).toEqual([after + 4]);
  expect(await byPosition).toEqual([]);
  server.clock.jump(1);
  await server.admin.changeMember({ member: 'ops-1', role: 'operator', agents: ['a'] });
  expect(await byTime).toEqual([]);
  await server.admin.resumeAgent({ agent: 'a' });
  expect((await first).value?.entry.type).toBe('AgentResumed');
  await ofScope.return();
});

test('past the limit on memory, the readers that stalled first are dropped, and a follower loses nothing', async () => {
  await create('a');
  const after = await server.head();
  const content = Buffer.alloc(LIMITS.fileBytes, 'x');
  await server.http('POST', '/files', content);
  await server.admin.requestRun({ agent: 'a' });
  const dropped = jest.spyOn(ServerResponse.prototype, 'destroy');
  const follower = followEvents(server.admin, { after: after - 1 });
  const beforeStalling = await take(follower, 1);
  for (let reader = 0; reader < 6; reader++) await connect(`?after=${after}`);
  await eventually(() => dropped.mock.calls.length >= 2);
  dropped.mockRestore();
  expect(positions([...beforeStalling, ...(await take(follower, 2))])).toEqual([after, after + 1, after + 2]);
  await follower.return();
}, 30_000);

test('a page of the log ends at a large file, and the next goes on from it', async () => {
  const after = await server.head();
  for (const byte of 'ab') await server.http('POST', '/files', Buffer.alloc(LIMITS.pageBytes + 1, byte));
  const opened = jest.spyOn(ContentReader.prototype, 'open');
  const first = await server.admin.listEvents({ after });
  expect(opened.mock.calls.map(([items]) => (items as unknown[]).length)).toEqual([1]);
  opened.mockRestore();
  const second = await server.admin.listEvents({ after, cursor: first.next! });
  expect([positions(first.items), positions(second.items), second.next]).toEqual([[after + 1], [after + 2], null]);
}, 30_000);
