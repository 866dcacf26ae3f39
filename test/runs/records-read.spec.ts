import { randomUUID } from 'node:crypto';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { History } from '#libs/projection-runner/history';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'refunds';
const [SECOND, DAY] = [1000, 86_400_000];
const ago = (milliseconds: number) => new Date(server.clock.now() - milliseconds).toISOString();
beforeEach(() =>
  server.admin.createAgent({ name: agent, config: { instructions: 'Refund.', criteria: [{ text: 'Is kind' }] } }),
);

async function report(all: object[]) {
  const runs = all.map((fields) => ({ id: randomUUID(), agent, revision: 1, outcome: 'completed', ...fields }));
  await server.admin.reportRuns({ runs });
  await server.admin.getRecall({ agent, revision: 1, limit: 1 });
  return runs.map(({ id }) => id);
}

const ended = (milliseconds: number, fields = {}) => ({
  startedAt: ago(milliseconds),
  endedAt: ago(milliseconds),
  ...fields,
});

/** The ids that a list gives, and of how many other runs it read the record. */
async function listed(all: string[], list: () => Promise<{ items: { id?: string; run?: string }[] }>) {
  const reads = jest.spyOn(History.prototype, 'at');
  const ids = (await list()).items.map(({ id, run }) => id ?? run!);
  const keys = reads.mock.calls.map(([key]) => key).join();
  reads.mockRestore();
  for (const id of ids) expect(keys).toContain(id);
  return { ids, othersRead: all.filter((id) => !ids.includes(id) && keys.includes(id)).length };
}

test('a window of time reads only its own runs, however late they and others were reported', async () => {
  const delays = [0, SECOND, 3 * SECOND, 5 * SECOND, 600 * SECOND, DAY, 400 * DAY, 400_000 * DAY];
  const ids = await report(delays.map((delay) => ended(delay, { tags: [delay < DAY ? 'new' : 'old'] })));
  for (const [index, delay] of delays.entries()) {
    const time = ago(delay);
    for (const [list, wanted] of [
      [() => server.admin.listRuns({ endedSince: time }), ids.slice(0, index + 1)],
      [() => server.admin.listRuns({ endedUntil: time }), ids.slice(index)],
      [() => server.admin.listRuns({ endedUntil: time, tag: 'new' }), ids.slice(index, 5)],
      [() => server.admin.getRecall({ agent, revision: 1, since: time, until: time }), [ids[index]]],
    ] as const)
      expect(await listed(ids, list)).toEqual({ ids: wanted, othersRead: 0 });
  }
});

test('a tag together with a conversation or a criterion reads only the runs that have both', async () => {
  const [eu, us] = [{ tags: ['eu'] }, { tags: ['us'] }];
  const conversation = 'c-1';
  const ids = await report([eu, { ...us, conversation }, { ...eu, conversation }].map((labels) => ended(0, labels)));
  const [{ id: criterion }] = (await server.admin.getRunEvaluation({ run: ids[0] })).criteria;
  for (const run of ids.slice(0, 2)) await server.admin.evaluateRun({ run, verdicts: [{ criterion, passed: false }] });
  await server.admin.listRuns();
  for (const [filter, wanted] of [
    [{ conversation }, ids[2]],
    [{ criterion }, ids[0]],
  ] as const)
    expect(await listed(ids, () => server.admin.listRuns({ tag: 'eu', ...filter }))).toEqual({
      ids: [wanted],
      othersRead: 0,
    });
});

test('a list by tag does not pass over the runs whose tags were erased', async () => {
  const ids = await report([1, 2, 3].map(() => ended(0, { tags: ['eu'], input: 'Hi' })));
  await server.admin.eraseContent({ run: ids[0], reason: 'Asked for' });
  await server.admin.eraseContent({ run: ids[1], pieces: ['input'], reason: 'Asked for' });
  await server.admin.listRuns();
  expect(await listed(ids, () => server.admin.listRuns({ tag: 'eu' }))).toEqual({ ids: ids.slice(1), othersRead: 0 });
});

test('a comparison on fewer criteria reads the runs in its window or those outside it, whichever are fewer', async () => {
  const { admin } = server;
  const ids = await report([6, 1, 5, 2, 4, 3].map((days) => ended(days * DAY)));
  const [{ id: criterion }] = (await admin.getRunEvaluation({ run: ids[0] })).criteria;
  for (const [index, run] of ids.entries())
    await admin.evaluateRun({ run, verdicts: [{ criterion, passed: index % 2 === 1 }] });
  const criteria = [{ text: 'Is kind', severity: 'critical' as const }];
  await admin.forkRevision({ agent, config: { instructions: 'Refund.', criteria }, activate: true });
  for (const [since, until, trials, hits, read] of [
    [9, 0, 6, 3, 0],
    [5, 2, 4, 2, 2],
    [6, 2, 5, 3, 1],
    [4, 3, 2, 1, 2],
  ]) {
    const window = { since: ago(since * DAY), until: ago(until * DAY), mode: 'dry-run' as const };
    const { othersRead } = await listed(ids, async () => {
      const { measures } = await admin.compareRevisions({ agent, ...window });
      expect(measures.find(({ measure }) => measure === 'critical')).toMatchObject({ baseline: { trials, hits } });
      return { items: [] };
    });
    expect(othersRead).toBe(read);
  }
});
