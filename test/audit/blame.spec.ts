import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { useServer } from '../support/server.js';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';

describe('blame', () => {
  const server = useServer();
  const agent = 'invoices';
  const config = (...lines: string[]) => ({ instructions: `${lines.join('\n')}\n` });
  const blamed = async (input = {}) =>
    (await server.admin.getBlame({ agent, ...input })).lines.map(
      ({ text, revision, member, uncertain }) => `${text} ${revision}${uncertain ? '?' : ''} ${member}`,
    );

  test('follows forks, not numbers, and names who saved each line', async () => {
    const { admin } = server;
    const editor = await server.member('editor-1', 'editor');
    await admin.createAgent({ name: agent, config: config('a', 'b') });
    await editor.forkRevision({ agent, config: config('a', 'c', 'b') });
    await admin.saveRevision({ agent, revision: 2, config: config('a', 'c', 'd'), ifMatch: '2' });
    await admin.activateRevision({ agent, revision: 2, description: 'Adds c and d' });
    const asOf = await server.head();
    await admin.forkRevision({ agent, from: 2, fromVersion: 2, config: config('c', 'b', 'd'), activate: true });

    expect(await blamed({ asOf })).toEqual(['a 1 admin', 'c 2 editor-1', 'd 2 admin']);
    expect(await blamed()).toEqual(['c 2 editor-1', 'b 1 admin', 'd 3 admin']);
    expect((await admin.getBlame({ agent })).lines[0].description).toBe('Adds c and d');
    await admin.rollBack({ agent, to: 1 });
    expect(await blamed()).toEqual(['a 1 admin', 'b 1 admin']);
  });

  test('steps over an erased version, and marks the lines that it may have held', async () => {
    await server.admin.createAgent({ name: agent, config: config('a') });
    await server.admin.forkRevision({ agent, config: config('a', 'secret', 'b'), activate: true });
    await server.admin.forkRevision({ agent, config: config('a', 'b'), activate: true });
    const [{ position }] = (await server.admin.searchContent({ text: 'secret' })).items;
    await server.admin.eraseContent({ positions: [position], reason: 'Pasted' });
    expect(await blamed()).toEqual(['a 1 admin', 'b 3? admin']);
  });

  const reasons = async (input = {}, client = server.admin) =>
    (await client.getBlame({ agent, ...input })).lines.map(
      ({ text, revision, member, description }) => `${text} ${revision} ${member}: ${description}`,
    );

  test('a line keeps its author when it gains a line end, or another kind', async () => {
    const operator = await server.member('ops-1', 'operator');
    await server.admin.createAgent({ name: agent, config: { instructions: 'a\nb' } });
    await operator.forkRevision({ agent, config: { instructions: 'a\nb\nc' }, activate: true });
    await operator.forkRevision({ agent, config: { instructions: 'a\r\nb\r\nc\r\n' }, activate: true });
    expect(await blamed()).toEqual(['a 1 admin', 'b 1 admin', 'c 2 ops-1']);
  });

  test('a line that is deployed from staging belongs to its author there, with their reason', async () => {
    const { admin } = server;
    const [ann, bob] = [await server.member('ann', 'operator'), await server.member('bob', 'operator')];
    await admin.createAgent({ name: agent, config: config('a') });
    await ann.forkRevision({ agent, config: config('a', 'b'), activate: true, description: 'For b' });
    await admin.createStagingCopy({ agent, name: 'copy' });
    await ann.forkRevision({ agent: 'copy', config: config('a', 'b', 'c'), activate: true, description: 'For c' });
    await admin.deployStagingCopy({ agent: 'copy' });
    await bob.forkRevision({ agent: 'copy', config: config('a', 'b', 'c', 'd'), activate: true, description: 'For d' });
    await admin.deployStagingCopy({ agent: 'copy', description: 'Ship it' });

    expect((await reasons()).slice(1)).toEqual(['b 2 ann: For b', 'c 3 ann: For c', 'd 4 bob: For d']);
    expect((await admin.getBlame({ agent })).lines[3].writtenIn).toEqual({ agent: 'copy', revision: 3 });
    expect((await reasons({ agent: 'copy' }))[1]).toBe('b 1 ann: For b');
    const { lines } = await (await server.member('ops-1', 'operator', [agent])).getBlame({ agent });
    expect(lines[3]).toMatchObject({ member: 'bob', description: 'Ship it', writtenIn: null });
  });

  test('a configuration that is saved again keeps its authors', async () => {
    const editor = await server.member('editor-1', 'editor');
    await server.admin.createAgent({ name: agent, config: config('a') });
    await editor.forkRevision({ agent, config: config('a', 'b') });
    await server.admin.saveRevision({ agent, revision: 2, config: config('c'), ifMatch: '2' });
    await server.admin.saveRevision({ agent, revision: 2, config: config('a', 'b'), ifMatch: '3' });
    expect(await blamed({ revision: 2 })).toEqual(['a 1 admin', 'b 2 editor-1']);
  });

  test('a line of a proposal belongs to the round that first held it', async () => {
    const { admin } = server;
    const [ann, bob] = [await server.member('ann', 'editor'), await server.member('bob', 'operator')];
    await admin.createAgent({ name: agent, config: config('a') });
    const { id: proposal } = await ann.proposeForAgent({ agent, instruction: 'For b', config: config('a', 'b') });
    await bob.replyToProposal({ proposal, message: 'For c', config: config('a', 'b', 'c') });
    await admin.applyProposal({ proposal });
    expect((await reasons()).slice(1)).toEqual(['b 2 ann: For b', 'c 2 bob: For c']);
  });

  test('commits that an import leaves as drafts each keep their lines', async () => {
    await server.admin.createAgent({ name: agent, config: config('a') });
    const id = randomUUID();
    for (const lines of ['ab', 'abc']) {
      const provenance = {
        commit: lines.at(-1)!.repeat(40),
        subject: `For ${lines.at(-1)}`,
        date: '2026-01-01T00:00:00Z',
        path: 'a.md',
      };
      await server.admin.importCommit({ agent, config: config(...lines), provenance, import: id });
    }
    expect((await reasons({ revision: 3 })).slice(1)).toEqual(['b 2 admin: For b', 'c 3 admin: For c']);
  });

  test('very many lines come in pages of one version', async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: `${'a\n'.repeat(20_000)}last` } });
    const { lines, next } = await server.admin.getBlame({ agent });
    await server.admin.forkRevision({ agent, config: config('b'), activate: true });
    expect(lines).toHaveLength(20_000);
    expect(await server.admin.getBlame({ agent, cursor: next! })).toMatchObject({
      lines: [{ text: 'last' }],
      next: null,
    });
  });

  test('keeps the origin of lines that are shuffled past what a minimal diff affords', async () => {
    const lines = Array.from({ length: 3000 }, (_, index) => `line ${index}`);
    await server.admin.createAgent({ name: agent, config: config(...lines) });
    await server.admin.forkRevision({ agent, config: config('new', ...lines.reverse()), activate: true });
    expect((await blamed()).filter((line) => !line.endsWith(' 1 admin'))).toEqual(['new 2 admin']);
  });
});

describeWithSharedData('blame on a real history', () => {
  const served = servedForTests();

  test('agrees with git wherever a line is unique in its file, but for who gave it a line end', async () => {
    const repo = join(served.folder, 'repo');
    execFileSync(process.execPath, [sharedData('agent-history', 'make-repo'), repo]);
    const imported: { agent: string; path: string }[] = await served.json('import repo');
    const git = (...args: string[]) => execFileSync('git', args, { cwd: repo }).toString();
    const gitBlame = (path: string, at = 'HEAD') =>
      [...git('blame', '--line-porcelain', at, '--', path).matchAll(/^([0-9a-f]{40}) ([^]*?)^\t(.*)$/gm)].map(
        ([, commit, headers, line]) => ({ commit, line, previous: /^previous (.*)$/m.exec(headers)?.[1] }),
      );
    const disagreements = [];
    let compared = 0;
    // One version of that file is empty. Git blames what follows it, and an import skips it.
    for (const { agent, path } of imported.filter(({ path }) => !path.endsWith('deployment-engineer.md'))) {
      const inGit = gitBlame(path);
      for (const { text, commit } of (await served.client.getBlame({ agent })).lines) {
        const same = inGit.filter(({ line }) => line === text);
        if (same.length !== 1) continue;
        compared++;
        let [blamed] = same;
        if (blamed.commit === commit) continue;
        const [parent, oldPath] = blamed.previous?.split(' ') ?? [];
        if (parent && git('show', `${parent}:${oldPath}`).endsWith(`\n${text}`))
          blamed = gitBlame(oldPath, parent).at(-1)!;
        if (blamed.commit !== commit) disagreements.push({ path, text, commit, git: blamed.commit });
      }
    }
    expect(disagreements).toEqual([]);
    expect(compared).toBeGreaterThan(2000);
  }, 120_000);
});
