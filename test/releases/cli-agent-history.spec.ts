import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { colleague, headPosition } from '../support/cli-scene.js';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';

describeWithSharedData('a real history of 60 agents', () => {
  const served = servedForTests();
  let versions: { path: string; text: string }[];
  let imported: { agent: string; path: string; skipped: { reason: string }[] }[];

  beforeAll(async () => {
    const lines = readFileSync(sharedData('agent-history', 'versions.jsonl'), 'utf8').trim().split('\n');
    versions = lines.map((line) => JSON.parse(line));
    execFileSync(process.execPath, [sharedData('agent-history', 'make-repo'), join(served.folder, 'repo')]);
    imported = await served.json('import repo');
  });

  test('imports as 60 agents, with the one empty version reported', async () => {
    expect(await served.json('agents')).toHaveLength(60);
    expect(imported.flatMap(({ skipped }) => skipped)).toMatchObject([{ reason: expect.stringContaining('empty') }]);
  });

  test("every other version's instructions come back as git has them", async () => {
    let compared = 0;
    for (const { agent, path } of imported) {
      const inGit = versions
        .filter((version) => version.path === path && version.text.trim() !== '')
        .map(({ text }) => text.replaceAll('\r\n', '\n').replace(/^\s*---\n[^]*?\n---\n/, ''));
      const stored = [];
      for (const { revision } of (await served.client.listCommits({ agent })).items) {
        stored.push((await served.client.getRevision({ agent, revision })).config?.instructions);
      }
      expect({ agent, instructions: stored }).toEqual({ agent, instructions: inGit });
      compared += stored.length;
    }
    expect(compared).toBe(276);
  });

  test('importing again sends no command', async () => {
    // An auditor may read, and any command of theirs would be refused.
    const { env } = await colleague(served, 'auditor-1', 'auditor');
    const before = await headPosition(served);
    expect(await served.ok('import repo', { env })).toBe('Nothing new in 60 files.\n');
    expect(await headPosition(served)).toBe(before);
  });

  test('one is forked, edited, saved, tested, activated under a run in flight and rolled back', async () => {
    const { agent } = imported[0]!;
    const { client } = served;
    const start = await headPosition(served);
    const first = await client.getActiveRevision({ agent });

    const draft = (await served.json(['fork', agent])).number;
    await served.ok(['edit', agent], { env: { EDITOR: "printf 'Be brief.\\n' >>" } });
    await served.ok(['save', agent]);
    await served.ok(['test', agent, '--input', 'Hello']);
    const trial = (await client.claimRun())!;
    expect(trial).toMatchObject({
      revision: draft,
      config: { instructions: `${first.config!.instructions}Be brief.\n` },
    });
    await client.finishRun({ run: trial.id, lease: trial.lease, outcome: 'completed' });

    await served.ok(['run', agent]);
    const inFlight = (await client.claimRun())!;
    expect(await served.ok(['activate', agent])).toContain(`1 run in flight will stay on revision ${first.number}.`);
    const finished = await client.finishRun({ run: inFlight.id, lease: inFlight.lease, outcome: 'completed' });
    expect(finished).toMatchObject({ revision: first.number, hash: first.hash });
    expect(await served.json(['rollback', agent, '--reason', 'Too brief'])).toMatchObject({ number: first.number });

    const log = (await served.ok(['log', agent, '--after', String(start)])).trimEnd().split('\n');
    expect(log.map((line) => line.trim().split(/ +/).slice(3).join(' '))).toEqual([
      `DraftForked ${agent}: draft ${draft} from revision ${first.number}`,
      `DraftEdited ${agent}: draft ${draft}`,
      `RevisionSaved ${agent}: revision ${draft}, version 2`,
      `RunRequested ${agent}: test run ${trial.id}`,
      `RunStarted ${agent}: run ${trial.id} on revision ${draft}, dry-run`,
      `RunFinished ${agent}: run ${trial.id} completed`,
      `RunRequested ${agent}: api run ${inFlight.id}`,
      `RunStarted ${agent}: run ${inFlight.id} on revision ${first.number}, dry-run`,
      `RevisionActivated ${agent}: revision ${draft} replaces ${first.number} "Change instructions"`,
      `RunFinished ${agent}: run ${inFlight.id} completed`,
      `RevisionRolledBack ${agent}: back to revision ${first.number} from ${draft} "Too brief"`,
    ]);
  });
});
