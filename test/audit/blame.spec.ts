import { execFileSync } from 'node:child_process';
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

  test('keeps the origin of lines that are shuffled past what a minimal diff affords', async () => {
    const lines = Array.from({ length: 3000 }, (_, index) => `line ${index}`);
    await server.admin.createAgent({ name: agent, config: config(...lines) });
    await server.admin.forkRevision({ agent, config: config('new', ...lines.reverse()), activate: true });
    expect((await blamed()).filter((line) => !line.endsWith(' 1 admin'))).toEqual(['new 2 admin']);
  });
});

describeWithSharedData('blame on a real history', () => {
  const served = servedForTests();

  test('agrees with git wherever a line is unique in its file', async () => {
    const repo = join(served.folder, 'repo');
    execFileSync(process.execPath, [sharedData('agent-history', 'make-repo'), repo]);
    const imported: { agent: string; path: string }[] = await served.json('import repo');
    const disagreements = [];
    let compared = 0;
    // One version of that file is empty. Git blames what follows it, and an import skips it.
    for (const { agent, path } of imported.filter(({ path }) => !path.endsWith('deployment-engineer.md'))) {
      const porcelain = execFileSync('git', ['blame', '--line-porcelain', '--', path], { cwd: repo }).toString();
      const inGit = [...porcelain.matchAll(/^([0-9a-f]{40}) [^]*?^\t(.*)$/gm)];
      for (const { text, commit } of (await served.client.getBlame({ agent })).lines) {
        const same = inGit.filter(([, , line]) => line === text);
        if (same.length !== 1) continue;
        compared++;
        if (same[0][1] !== commit) disagreements.push({ path, text, commit, git: same[0][1] });
      }
    }
    expect(disagreements).toEqual([]);
    expect(compared).toBeGreaterThan(2000);
  }, 120_000);
});
