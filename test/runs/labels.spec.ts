import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';
import { delivery } from '../support/webhook.js';

const server = useServer();
const { admin } = server;
const [agent, queue] = ['refunds', 'inbox'];
const labels = { conversation: 'talk-881', user: 'ada@example.com', tags: ['in-europe', 'beta-2'], traceId: 'trace-7' };
const FILTERS = [{ conversation: 'talk-881' }, { user: 'ada@example.com' }, { tag: 'beta-2' }, { traceId: 'trace-7' }];
const found = async (filters: object) => (await admin.listRuns(filters)).items.map(({ id }) => id);

beforeEach(async () => {
  await admin.createQueue({ name: queue });
  await admin.createAgent({ name: agent, config: { instructions: 'Refund.', queues: [queue] } });
  await admin.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
});

async function reported(fields: object = labels) {
  const [id, now] = [randomUUID(), new Date(server.clock.now()).toISOString()];
  await admin.reportRuns({
    runs: [{ id, agent, revision: 1, startedAt: now, endedAt: now, outcome: 'failed', ...fields }],
  });
  return id;
}

test('every way to start a run takes labels, which entries hold only as hashes, and filters find', async () => {
  const { id: replayOf } = await admin.requestRun({ agent, conversation: labels.user, tags: [] });
  await admin.requestRun({ agent, ...labels });
  await admin.requestRun({ agent, replayOf, ...labels });
  await admin.requestTestRun({ agent, revision: 1, ...labels });
  await admin.addCase({ queue, ...labels });
  expect(await admin.claimRun({ sources: ['case'] })).toMatchObject(labels);
  const { tags, ...ofDelivery } = labels;
  const webhook = await admin.createTrigger({ agent, kind: 'webhook', tags, user: 'nobody' });
  await admin.deliverWebhook({ ...delivery(webhook, 'first', '{}', server.clock.now()), ...ofDelivery });
  await admin.createSchedule({ agent, cron: '* * * * *', ...labels });
  await server.pass(60_000);
  await reported();

  const sources = ['api', 'api', 'test', 'case', 'webhook', 'schedule', 'reported'];
  for (const filter of FILTERS)
    expect((await admin.listRuns(filter)).items).toMatchObject(sources.map((source) => ({ source, ...labels })));
  expect(await found({ ...FILTERS[0], ...FILTERS[2], agent, source: 'case' })).toHaveLength(1);
  expect(await found({ ...FILTERS[0], tag: 'another' })).toEqual([]);
  expect(await found({ user: labels.conversation })).toEqual([]);
  expect(JSON.stringify((await server.events()).map(({ entry }) => entry))).not.toMatch(/talk-|ada@|beta-|trace-/);
});

test('a change of a schedule or a webhook keeps the labels that it leaves out, and null takes one away', async () => {
  const changes = { ifMatch: '1', user: null, tags: ['new'] };
  const after = { ...labels, user: null, tags: ['new'] };
  const { id: schedule } = await admin.createSchedule({ agent, cron: '* * * * *', ...labels });
  expect(await admin.changeSchedule({ agent, schedule, ...changes })).toMatchObject(after);
  const webhook = await admin.createTrigger({ agent, kind: 'webhook', ...labels });
  expect(await admin.changeTrigger({ agent, trigger: webhook.id, ...changes })).toMatchObject(after);
  await admin.deliverWebhook(delivery(webhook, 'first', '{}', server.clock.now()));
  await server.pass(60_000);
  expect((await admin.listRuns({ tag: 'new', ...FILTERS[0] })).items).toMatchObject([after, after]);
  expect(await found(FILTERS[1])).toEqual([]);
  expect(await refusal(admin.createTrigger({ agent, kind: 'case', queue, user: 'ada' }))).toMatchObject({
    code: 'invalid',
  });
});

test("after a run's erasure no filter finds it, as of any position, and other runs keep their labels", async () => {
  const webhook = await admin.createTrigger({ agent, kind: 'webhook', ...labels });
  const deliver = async (id: string) =>
    (await admin.deliverWebhook(delivery(webhook, id, '{}', server.clock.now()))).run;
  const [delivered, kept] = [await deliver('first'), await deliver('second')];
  await admin.interruptRun({ run: delivered });
  const run = [delivered, await reported()];
  const before = await server.head();
  await admin.eraseContent({ run, reason: 'Asked for' });

  for (const asOf of [undefined, before])
    for (const filter of FILTERS) expect(await found({ ...filter, asOf })).toEqual([kept]);
  expect(await admin.getRun({ run: run[1] })).toMatchObject({
    conversation: null,
    user: null,
    tags: [],
    traceId: null,
  });
});

test('a waiting case that loses a label still runs, without it', async () => {
  await admin.addCase({ queue, input: 'A letter', ...labels });
  await admin.eraseContent({ positions: [await server.head()], pieces: ['user'], reason: 'Asked for' });
  expect(await admin.claimRun({})).toMatchObject({ ...labels, user: null, input: 'A letter' });
  expect(await found(FILTERS[1])).toEqual([]);
});

test('labels are no source', async () => {
  await server.restart({ hideAgentSource: true });
  expect(await admin.getRun({ run: await reported() })).toMatchObject(labels);
});
