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

  test('by an editor activates nothing', async () => {
    await importHistory(['one', 'two'], await server.member('editor-1', 'editor'));
    expect(await states()).toEqual(['active', 'draft']);
  });
});
