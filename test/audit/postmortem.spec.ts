import { beforeEach, expect, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const now = () => new Date(server.clock.now()).toISOString();
const start = () => server.admin.requestRun({ agent, claim: true, leaseSeconds: 86_400 });
const finish = ({ id, lease }: { id: string; lease?: string }, outcome: 'completed' | 'failed') =>
  server.admin.finishRun({ run: id, lease: lease!, outcome });

let beforeTheChange: string;

beforeEach(async () => {
  const { admin, clock } = server;
  await admin.createAgent({ name: agent, config: { instructions: 'Pay once.' } });
  await finish(await start(), 'failed');
  clock.jump(60_000);
  beforeTheChange = now();
  await finish(await start(), 'completed');
  const straddling = await start();
  clock.jump(60_000);
  const config = { instructions: 'Pay twice.\n```\n# Not a heading', tools: ['Bash'] };
  await admin.forkRevision({ agent, config, activate: true, description: '<b>Faster</b> | [x](http://a.test)' });
  await finish(straddling, 'completed');
  await finish(await start(), 'failed');
  await finish(await admin.requestTestRun({ agent, revision: 2, claim: true }), 'completed');
  clock.jump(60_000);
  await admin.rollBack({ agent, reason: 'It pays twice' });
});

test('each change comes with its diff, its reason, and the production runs that started on each side', async () => {
  const report = await server.admin.getPostmortem({ agent, since: beforeTheChange });
  expect(report.periods).toMatchObject([
    { revision: 1, since: beforeTheChange, runs: 2, failed: 0, failureRate: 0 },
    { revision: 2, runs: 1, failed: 1, failureRate: 1 },
    { revision: 1, until: now(), runs: 0, failureRate: null },
  ]);
  expect(report.changes).toMatchObject([
    { kind: 'activation', diff: [{ field: 'instructions' }, { field: 'tools' }], before: report.periods[0] },
    { kind: 'rollback', revision: 1, previous: 2, reason: 'It pays twice', after: report.periods[2] },
  ]);
  expect(report.timeline.map(({ type }) => type)).toEqual([
    'DraftForked',
    'RevisionSaved',
    'RevisionActivated',
    'RevisionRolledBack',
  ]);
});

test('the last period ends no later than now, or than the position that is read', async () => {
  const [until, rolledBackAt] = ['2999-01-01T00:00:00.000Z', now()];
  const asOf = (await server.events()).at(-1)!.entry.position;
  server.clock.jump(30_000);
  const end = async (input = {}) =>
    (await server.admin.getPostmortem({ agent, until, ...input })).periods.at(-1)!.until;
  expect([await end(), await end({ asOf })]).toEqual([now(), rolledBackAt]);
});

test('a window may hold the creation, no change at all, or lie before the agent', async () => {
  const { admin } = server;
  expect((await admin.getPostmortem({ agent })).changes[0]).toMatchObject({ before: null, after: { runs: 3 } });
  expect(await admin.getPostmortem({ agent, since: beforeTheChange, until: beforeTheChange })).toMatchObject({
    changes: [],
    periods: [{ revision: 1, runs: 2 }],
  });
  expect((await admin.getPostmortem({ agent, until: '2020-01-01T00:00:00Z' })).periods).toEqual([]);
  expect((await refusal(admin.getPostmortem({ agent, since: now(), until: beforeTheChange }))).status).toBe(422);
});

test('a trigger that an activation disabled is listed, with the reason', async () => {
  const { admin } = server;
  await admin.createQueue({ name: 'inbox' });
  await admin.forkRevision({ agent, config: { instructions: 'Sort.', queues: ['inbox'] }, activate: true });
  const { id: trigger } = await admin.createTrigger({ agent, kind: 'case', queue: 'inbox' });
  await admin.rollBack({ agent });
  expect((await admin.getPostmortem({ agent })).triggersDisabled).toMatchObject([
    { trigger, queue: 'inbox', revision: 1 },
  ]);
  expect(await admin.getPostmortemMarkdown({ agent })).toContain('Revision 1 does not consume the queue inbox');
});

test("in Markdown, people's text stays text", async () => {
  const markdown = await server.admin.getPostmortemMarkdown({ agent });
  expect(markdown).toContain('- Reason: \\<b\\>Faster\\</b\\> \\| \\[x\\](http\\://a.test)');
  expect(markdown).toContain('````diff\n--- instructions');
  expect(markdown).toContain('### Rollback from revision 2 to 1');
});

test('large changes share a bounded answer, and each says what it leaves out', async () => {
  const { admin } = server;
  const text = (word: string) =>
    Array.from({ length: 9000 }, (_, line) => `${word} ${line}`.padEnd(50, '.')).join('\n');
  for (const instructions of [text('Pay'), text('Refund'), `${text('Refund')}\nAsk first.`])
    await admin.forkRevision({ agent, config: { instructions }, activate: true });
  for (const to of [3, 4, 3, 4, 3, 4]) await admin.rollBack({ agent, to });

  const report = await admin.getPostmortem({ agent });
  expect(JSON.stringify(report).length).toBeLessThan(LIMITS.diffBytes);
  expect(report.changes.slice(2, 6).map(({ diff }) => diff?.[0])).toMatchObject([
    { after: 'Pay once.' },
    { cut: 'patch' },
    { cut: 'patch', before: null },
    { cut: 'values', patch: expect.stringContaining('+Ask first.') },
  ]);
  expect(await admin.getPostmortemMarkdown({ agent })).toContain('cut short. Compare revision 4 with 3');
});
