import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } }));

/** Resolves once the claim waits, which is when its timer is set. The claim is wrapped, so as not to be awaited. */
async function waiting(client = server.admin, options = {}, agents?: string[]) {
  const timerSet = server.clock.whenAskedFor(23_000);
  const claim = client.claimRun({ waitSeconds: 23, agents }, options);
  await timerSet;
  return { claim };
}

test('one run wakes the worker that has waited longest, and the others wait out their time', async () => {
  const [first, second] = [await waiting(), await waiting()];
  const { id } = await server.admin.requestRun({ agent });
  expect((await first.claim)?.id).toBe(id);
  await server.pass(23_000);
  expect(await second.claim).toBeNull();
});

test('a worker is woken only for its own agents', async () => {
  const other = await waiting(server.admin, {}, ['other']);
  const own = await waiting(server.admin, {}, [agent]);
  await server.admin.requestRun({ agent });
  expect((await own.claim)?.agent).toBe(agent);
  await server.pass(23_000);
  expect(await other.claim).toBeNull();
});

test('a resume and a freed slot wake a worker', async () => {
  await server.admin.changeSettings({ agent, concurrency: 1 });
  const ids = [(await server.admin.requestRun({ agent })).id, (await server.admin.requestRun({ agent })).id];
  await server.admin.pauseAgent({ agent });
  const [first, second] = [await waiting(), await waiting()];
  await server.admin.resumeAgent({ agent });
  const { id, lease } = (await first.claim)!;
  await server.admin.finishRun({ run: id, lease, outcome: 'completed' });
  expect([id, (await second.claim)?.id]).toEqual(ids);
});

test('a worker that hung up is given nothing', async () => {
  const connection = new AbortController();
  const gone = await waiting(server.admin, { signal: connection.signal });
  connection.abort();
  await expect(gone.claim).rejects.toThrow();
  const present = await waiting();
  const { id } = await server.admin.requestRun({ agent });
  expect((await present.claim)?.id).toBe(id);
});

test('the work of a worker that was removed while it waited goes to the next', async () => {
  const removed = await waiting(await server.member('worker-1', 'worker'));
  const refused = refusal(removed.claim);
  const present = await waiting();
  await server.admin.removeMember({ member: 'worker-1' });
  const { id } = await server.admin.requestRun({ agent });
  expect((await refused).status).toBe(401);
  expect((await present.claim)?.id).toBe(id);
});

test('an empty claim leaves its idempotency key unused', async () => {
  const claim = () => server.admin.claimRun({}, { idempotencyKey: 'claim-1' });
  expect(await claim()).toBeNull();
  await server.admin.requestRun({ agent });
  expect(await claim()).toEqual({ ...(await claim()), status: 'running' });
});

test('a stopping server ends its polls', async () => {
  const { claim } = await waiting();
  await server.stop();
  expect(await claim).toBeNull();
});
