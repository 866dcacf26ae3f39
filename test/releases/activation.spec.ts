import { beforeEach, describe, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const at = (revision: number) => ({ agent, revision });
const change = (instructions: string) => server.admin.forkRevision({ agent, config: { instructions }, activate: true });
const drafted = (instructions: string) => server.admin.forkRevision({ agent, config: { instructions } });
const states = async () => (await server.admin.listRevisions({ agent })).items.map(({ state }) => state);
const codeOf = async (call: Promise<unknown>) => (await refusal(call)).code;
const rollBack = async (to?: number) => (await server.admin.rollBack({ agent, to })).number;

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'one' } }));

describe('activation', () => {
  test('records a name and a description, whose defaults quote none of the diff', async () => {
    const { admin } = server;
    const config = { instructions: 'hunter2', tools: ['hunter2'], model: 'hunter2', extra: { hunter2: 1 } };
    const { name, description } = await admin.forkRevision({ agent, config, activate: true });
    expect(description).toMatch(/Instructions.*Model.*Tools.*Extra/);
    expect(`${name} ${description}`).not.toContain('hunter2');
    await drafted('three');
    const note = { name: 'Stricter', description: 'After the audit' };
    expect(await admin.activateRevision({ ...at(3), ...note })).toMatchObject(note);
    expect(await states()).toEqual(['inactive', 'inactive', 'active']);
    expect(await server.appended(() => admin.activateRevision(at(3)))).toEqual([]);
  });

  test('20 at once leave one active revision in every view, each described against the one it replaced', async () => {
    const { admin } = server;
    const lines = (count: number) => Array.from({ length: count }, (_, line) => `line ${line}`).join('\n');
    await change(lines(1));
    await Promise.all(Array.from({ length: 20 }, (_, index) => change(lines(index + 2))));
    expect(await states()).toEqual([...Array(21).fill('inactive'), 'active']);
    expect((await admin.getAgent({ agent })).activeRevision).toBe(22);
    expect((await admin.requestRun({ agent, claim: true })).revision).toBe(22);

    let before = 1;
    for (let revision = 3; revision <= 22; revision++) {
      const { config, description } = await admin.getRevision(at(revision));
      const now = config!.instructions.split('\n').length;
      const [added, removed] = description!.match(/\d+/g)!.map(Number);
      expect(added - removed).toBe(now - before);
      before = now;
    }
  });

  test('of 20 drafts activated at once, one wins and the others are outdated', async () => {
    const drafts = await Promise.all(Array.from({ length: 20 }, (_, index) => drafted(`draft ${index}`)));
    const outcomes = await Promise.all(
      drafts.map(({ number }) => server.admin.activateRevision(at(number)).catch(({ problem }) => problem)),
    );
    expect(outcomes.map(({ state, code }) => state ?? code).sort()).toEqual([
      'active',
      ...Array(19).fill('draft-outdated'),
    ]);
  });

  test("an outdated draft is refused, with the colleague's change, until the caller names what it replaces", async () => {
    const { admin } = server;
    await drafted('mine');
    await change('theirs');
    expect(await refusal(admin.activateRevision(at(2)))).toMatchObject({
      code: 'draft-outdated',
      activeRevision: 3,
      diff: [{ field: 'instructions', before: 'one', after: 'theirs' }],
    });
    expect(await admin.activateRevision({ ...at(2), replaces: 3 })).toMatchObject({ state: 'active' });
  });

  test('a preview says what would happen, and changes nothing', async () => {
    const { admin } = server;
    await admin.forkRevision({ agent, config: { instructions: 'mine', tools: ['Bash'] } });
    const running = await admin.requestRun({ agent, claim: true });
    await admin.requestRun({ agent });
    await admin.requestTestRun(at(2));
    await change('theirs');
    const head = await server.head();
    const preview = await admin.previewActivation(at(2));
    expect(preview).toMatchObject({
      replaces: 3,
      outdated: true,
      undoes: [{ field: 'instructions', before: 'one', after: 'theirs' }],
      reviewRequired: false,
      diff: [{ field: 'instructions', before: 'theirs', after: 'mine' }, { field: 'tools' }],
      runsInFlight: [{ id: running.id, revision: 1 }],
      waitingRuns: 1,
    });
    expect(preview.capabilityChanges).toContainEqual({
      field: 'tools',
      item: 'Bash',
      change: 'added',
      effect: 'widening',
    });
    expect(await server.head()).toBe(head);
    const { name, description } = preview;
    expect(await admin.activateRevision({ ...at(2), replaces: 3 })).toMatchObject({ name, description });
  });
});

describe('rollback', () => {
  const FIVE_MINUTES = 5 * 60_000;

  test.each([{}, { replaces: 3 }, { ifActive: 3 }])('two people who send %j make one', async (body) => {
    for (const text of ['two', 'three']) await change(text);
    const both = await Promise.allSettled([1, 2].map(() => server.admin.rollBack({ agent, ...body })));
    expect(both.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect((await server.admin.getAgent({ agent })).activeRevision).toBe(2);
  });

  test('for five minutes, across a restart, a second one is told who made the first', async () => {
    for (const text of ['two', 'three']) await change(text);
    const colleague = await server.member('ops-1', 'operator');
    const first = () => colleague.rollBack({ agent }, { idempotencyKey: 'incident' });
    const rolledBack = { by: 'ops-1', from: 3, at: (await first()).activatedAt };
    await server.pass(FIVE_MINUTES - 1000);
    await server.restart();
    expect(await refusal(server.admin.rollBack({ agent, ifActive: 2 }))).toMatchObject({
      status: 409,
      code: 'just-rolled-back',
      detail: expect.stringContaining('ops-1 rolled back from revision 3 to 2'),
      rolledBack,
    });
    expect(await server.admin.previewActivation(at(1))).toMatchObject({ rolledBack });
    expect(await first()).toMatchObject({ number: 2 });
    await server.pass(1000);
    expect(await rollBack()).toBe(1);
  });

  test('goes back to the first of 1,000 revisions', async () => {
    const next = { agent, activate: true, name: 'Again', description: 'No change' };
    for (let round = 0; round < 27; round++)
      await Promise.all(Array.from({ length: 37 }, () => server.admin.forkRevision(next)));
    expect(await server.admin.rollBack({ agent, to: 1, replaces: 1000 })).toMatchObject({ number: 1, state: 'active' });
  });
});

describe('review', () => {
  const approve = async (revision: number, member: string) => {
    const reviewer = await server.member(member, 'operator');
    return reviewer.approveRevision({ ...at(revision), hash: (await reviewer.getRevision(at(revision))).hash });
  };

  test('takes the approval of the exact hash by a member who saved no version, and a save voids it', async () => {
    const { admin } = server;
    await admin.changePolicy({ requireReview: true });
    const { hash } = await drafted('two');
    const second = await server.member('ops-1', 'operator');
    await approve(2, 'ops-2');
    const saved = await second.saveRevision({ ...at(2), config: { instructions: 'later' }, ifMatch: '2' });
    expect(await codeOf(admin.activateRevision(at(2)))).toBe('review-required');
    expect(await codeOf(admin.approveRevision({ ...at(2), hash: saved.hash }))).toBe('self-approval');
    expect(await codeOf((await server.member('ops-3', 'operator')).approveRevision({ ...at(2), hash }))).toBe(
      'hash-mismatch',
    );
    await approve(2, 'ops-4');
    expect(await second.activateRevision(at(2))).toMatchObject({
      savedBy: ['admin', 'ops-1'],
      approvedBy: 'ops-4',
      activatedBy: 'ops-1',
    });
  });

  test('guards the promotion of a first revision, real test writes, and a change made at once', async () => {
    const { admin } = server;
    await admin.changePolicy({ requireReview: true });
    expect(await codeOf(admin.promoteAgent({ agent }))).toBe('review-required');
    await approve(1, 'ops-1');
    await admin.promoteAgent({ agent });
    expect(await server.appended(() => refusal(change('two')))).toEqual([]);
    await drafted('two');
    expect((await admin.previewActivation(at(2))).reviewRequired).toBe(true);
    for (const writes of ['real', 'supervised'] as const)
      expect(await codeOf(admin.requestTestRun({ ...at(2), writes }))).toBe('review-required');
    await admin.requestTestRun(at(2));
  });

  test('an approval does not cover the edits that a promotion would save', async () => {
    const { admin } = server;
    await admin.changePolicy({ requireReview: true });
    await drafted('two');
    await approve(2, 'ops-1');
    await admin.putEdits({ ...at(2), config: { instructions: 'unreviewed' } });
    expect(await codeOf(admin.promoteAgent(at(2)))).toBe('review-required');
    expect(await admin.getRevision(at(2))).toMatchObject({ state: 'draft', approvedBy: 'ops-1' });
  });
});

describe('promotion', () => {
  test("that names a draft saves the caller's edits, activates it under its name and goes live, in one command", async () => {
    const { admin } = server;
    await admin.forkRevision({ agent, name: 'For launch' });
    await admin.putEdits({ ...at(2), config: { instructions: 'edited' } });
    const after = await server.head();
    expect(await admin.promoteAgent(at(2))).toMatchObject({ activeRevision: 2, mode: 'live' });
    expect(await admin.getActiveRevision({ agent })).toMatchObject({
      name: 'For launch',
      config: { instructions: 'edited' },
    });
    expect(new Set((await server.events({ after })).map(({ entry }) => entry.command)).size).toBe(1);
  });

  test('is refused whole if the edits are unsound or stale', async () => {
    const { admin } = server;
    await admin.forkRevision({ agent });
    await admin.putEdits({ ...at(2), config: { instructions: '' } });
    expect(await codeOf(admin.promoteAgent(at(2)))).toBe('invalid-configuration');
    await admin.putEdits({ ...at(2), config: { instructions: 'mine' } });
    const other = await server.member('editor-1', 'editor');
    await other.saveRevision({ ...at(2), config: { instructions: 'theirs' }, ifMatch: '1' });
    expect(await codeOf(admin.promoteAgent(at(2)))).toBe('stale-version');
    expect(await admin.getAgent({ agent })).toMatchObject({ activeRevision: 1, mode: 'dry-run' });
  });
});
