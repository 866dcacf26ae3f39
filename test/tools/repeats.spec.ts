import { beforeEach, expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { eventually, HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const slow = { behave: 'wait' };
let run: HeldRun;

const refund = (input = {}, key?: string) => run.call('crm.refund', input, { key });
const made = (call: number, repeat: boolean) => ({ text: `refund is call ${call}`, repeat });

beforeEach(async () => {
  const config = { instructions: 'Help.', tools: ['crm.find_customer', 'crm.refund'] };
  await server.admin.createAgent({ name: agent, config });
  await server.admin.promoteAgent({ agent });
  run = await HeldRun.of(server.admin.requestRun({ agent, claim: true }));
});

test("a call with no key that equals the run's latest write is a repeat, and says how to make it again", async () => {
  const first = await refund({ order: 1, sum: 5 });
  expect(first).toMatchObject({ ...made(1, false), note: undefined });
  await run.call('crm.find_customer');
  const note = expect.stringMatching(/is a repeat of call .* on purpose, .*revline\/key/);
  expect(await refund({ sum: 5, order: 1 })).toEqual({ ...first, repeat: true, note });
  expect(await server.events({ type: 'ToolCallRepeated' })).toHaveLength(1);

  expect(await refund({ order: 1, sum: 5 }, 'on purpose')).toMatchObject(made(3, false));
  expect(await refund({ order: 1, sum: 5 }, 'on purpose')).toMatchObject({ ...made(3, true), note: undefined });
  await refund({ order: 2 });
  expect(await refund({ order: 1, sum: 5 })).toMatchObject(made(5, false));

  await server.restart();
  run = await HeldRun.of(run.claim, server.url);
  const already = { repeat: true, isError: false, text: expect.stringContaining('already been made') };
  expect([await refund({ order: 1, sum: 5 }), await refund({ order: 1, sum: 5 }, 'on purpose')]).toMatchObject([
    already,
    already,
  ]);
  expect(crm.calls('refund')).toHaveLength(4);
});

test('writes that are in flight together are each made once, whether sent again during or after', async () => {
  const both = () => Promise.all([1, 2].map((order) => refund({ ...slow, order })));
  const sent = [both(), both()];
  await eventually(() => crm.calls().length >= 2);
  crm.signal('release');
  const answers = [...(await Promise.all(sent)), await both()].flat();
  expect(answers.filter(({ repeat }) => !repeat)).toHaveLength(2);
  expect(crm.calls()).toHaveLength(2);
});

test('a write whose caller gave up is a repeat even after another write', async () => {
  const giveUp = new AbortController();
  const first = run.call('crm.refund', slow, { signal: giveUp.signal }).catch(() => 'gave up');
  await eventually(() => crm.calls().length);
  giveUp.abort();
  await first;
  await run.mcp.ping();
  crm.signal('release');
  await eventually(async () => (await server.admin.listWrites({ status: 'succeeded' })).items.length);
  await refund({ order: 2 });
  expect([await refund(slow), await refund(slow)]).toMatchObject([made(1, true), made(1, true)]);
});

test('a write that failed may be tried again, and one whose outcome is unknown waits for a person', async () => {
  await refund({ behave: 'fail' });
  expect(await refund({ behave: 'fail' })).toMatchObject({ status: 'failed', repeat: false });
  const { id } = await refund({ behave: 'die' });
  const note = expect.stringContaining(`revline writes settle ${id} failed`);
  expect(await refund({ behave: 'die' })).toMatchObject({ id, status: 'unknown', repeat: true, note });
  expect(crm.calls()).toHaveLength(3);
});

test('a dry run counts its writes as a live run would', async () => {
  await server.admin.returnToDryRun({ agent });
  const answers = [await refund(), await refund(), await refund({}, 'again'), await refund({}, 'again')];
  expect(answers).toMatchObject([false, true, false, true].map((repeat) => ({ status: 'simulated', repeat })));
  expect((await server.admin.listCalls({ run: run.id })).items).toHaveLength(2);
});

test('a replay is served each attempt that was recorded, and then repeats', async () => {
  await server.admin.changeSettings({ agent, recordFixtures: true });
  await refund({}, 'first');
  await refund({}, 'second');
  const replay = { agent, revision: 1, replayOf: run.id, fixtures: true, claim: true };
  run = await HeldRun.of(server.admin.requestTestRun(replay));
  expect([await refund(), await refund(), await refund()]).toMatchObject([
    made(1, false),
    made(2, false),
    made(2, true),
  ]);
});
