import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const provenanceOf = (commit: number) => ({
  commit: String(commit).padStart(40, '0'),
  date: '2026-05-01T10:00:00.000Z',
  subject: `Commit ${commit}`,
});
const push = (instructions: string, options = {}, client = server.admin) =>
  client.pushAgentFile({ agent, config: { instructions }, ...options });
const activate = true;
const states = async () => (await server.admin.listRevisions({ agent })).items.map(({ state }) => state);

async function importHistory(versions: string[], client = server.admin) {
  const id = randomUUID();
  for (const [commit, instructions] of versions.entries())
    await client.importCommit({ agent, config: { instructions }, provenance: provenanceOf(commit), import: id });
}

describe('a push', () => {
  test('creates the agent with its commit on record, and does nothing with what is active', async () => {
    const provenance = provenanceOf(1);
    expect(await push('one', { provenance })).toMatchObject({ result: 'created', revision: { provenance } });
    expect(await server.appended(() => Promise.all([push('one'), push('one', { activate })]))).toEqual([]);
  });

  test('saves a draft, finds the open one that equals it, and activates that one', async () => {
    await push('one');
    expect(await push('two')).toMatchObject({ result: 'drafted', revision: { number: 2 } });
    expect(await push('two')).toMatchObject({ result: 'draft-exists', revision: { number: 2 } });
    await server.admin.abandonDraft({ agent, revision: 2 });
    await push('two');
    expect(await push('two', { activate })).toMatchObject({ result: 'activated', revision: { number: 3 } });
    expect(await push('one', { activate })).toMatchObject({ result: 'activated', revision: { number: 4 } });
  });

  test('from a pipeline that runs again does not undo a rollback, unless it says what it replaces', async () => {
    await push('one');
    await push('bad', { activate });
    await server.admin.rollBack({ agent });
    for (const options of [{}, { activate }, { live: true }])
      expect(await push('bad', options)).toMatchObject({
        result: 'left',
        agent: { activeRevision: 1, mode: 'dry-run' },
      });
    expect(await states()).toEqual(['active', 'inactive']);
    expect((await refusal(push('bad', { activate, replaces: 2 }))).code).toBe('active-changed');
    expect(await push('bad', { activate, replaces: 1 })).toMatchObject({ result: 'activated' });
  });

  test('needs `replaces` once production has moved by other means, and is shown that change', async () => {
    await push('one');
    await server.admin.forkRevision({ agent, config: { instructions: 'hotfix' }, activate });
    expect(await refusal(push('two', { activate }))).toMatchObject({
      code: 'production-moved',
      diff: [{ after: 'hotfix' }],
    });
    expect(await states()).toEqual(['inactive', 'active']);
    await push('two', { activate, replaces: 2 });
    expect(await push('three', { live: true })).toMatchObject({ agent: { activeRevision: 4, mode: 'live' } });
  });

  test('takes the last imported activation for the last pushed one', async () => {
    await importHistory(['one', 'two']);
    await server.admin.forkRevision({ agent, config: { instructions: 'hotfix' }, activate });
    expect((await push('two', { activate })).result).toBe('left');
    expect(await refusal(push('three', { activate }))).toMatchObject({
      code: 'production-moved',
      diff: [{ before: 'two', after: 'hotfix' }],
    });
    expect((await push('three', { activate, replaces: 3 })).result).toBe('activated');
  });

  test('under review leaves a draft, and goes through once that is approved', async () => {
    await push('one');
    await server.admin.changePolicy({ requireReview: true });
    const { revision, ...waiting } = await push('two', { live: true });
    expect(waiting).toMatchObject({ awaitingReview: true, agent: { activeRevision: 1, mode: 'dry-run' } });
    await (await server.member('ops-1', 'operator')).approveRevision({ agent, revision: 2, hash: revision.hash });
    expect(await push('two', { live: true })).toMatchObject({ agent: { activeRevision: 2, mode: 'live' } });
  });
});

describe('an import', () => {
  test('makes a revision of each change, with its provenance, and then adds only what is new', async () => {
    await importHistory(['one', 'one', 'two', 'one']);
    expect((await server.admin.listRevisions({ agent })).items).toMatchObject(
      [0, 2, 3].map((commit) => ({ provenance: provenanceOf(commit) })),
    );
    expect(await server.appended(() => importHistory(['one', 'one', 'two', 'one']))).toEqual([]);
    await importHistory(['one', 'one', 'two', 'one', 'three']);
    expect(await states()).toEqual(['inactive', 'inactive', 'inactive', 'active']);
  });

  test('leaves no known-good revision but the last of each import', async () => {
    await importHistory(['one', 'two']);
    await importHistory(['one', 'two', 'three', 'four']);
    expect((await server.admin.rollBack({ agent })).number).toBe(2);
    expect((await refusal(server.admin.getKnownGood({ agent }))).code).toBe('nothing-to-roll-back-to');
  });

  test.each([
    ['is live', () => server.admin.promoteAgent({ agent })],
    ['was changed here', () => server.admin.forkRevision({ agent, config: { instructions: 'here' }, activate })],
    ['needs review', () => server.admin.changePolicy({ requireReview: true })],
  ])('adds only drafts to an agent that %s', async (_, prepare) => {
    await importHistory(['one']);
    await prepare();
    const before = await states();
    await importHistory(['one', 'two', 'three']);
    expect(await states()).toEqual([...before, 'draft', 'draft']);
  });

  test('by an editor activates nothing', async () => {
    await importHistory(['one', 'two'], await server.member('editor-1', 'editor'));
    expect(await states()).toEqual(['active', 'draft']);
  });
});
