import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { describeWithSharedData, sharedData } from '../../test/support/shared-data.js';
import { readGitHistory } from './git-history.js';
import { readAgentFile } from './read.js';
import { writeAgentFile } from './write.js';

/** Splits a well-formed file without the reader's help. */
function partsOf(text: string) {
  const lines = text.split(/\r?\n/);
  const end = lines[0] === '---' ? lines.indexOf('---', 1) : -1;
  return { fields: parse(lines.slice(0, Math.max(end, 0)).join('\n')), body: lines.slice(end + 1).join('\n') };
}

function recordedVersions() {
  const lines = readFileSync(sharedData('agent-history', 'versions.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

describeWithSharedData('real agent files', () => {
  test('every version of the agent history but the empty one reads exactly, and survives writing', () => {
    const [empty, ...versions] = recordedVersions().sort((a, b) => a.text.length - b.text.length);
    expect(() => readAgentFile(Buffer.from(empty.text), empty.path)).toThrow(/The file is empty/);
    expect(versions).toHaveLength(276);
    for (const { text, path } of versions) {
      const { name, config } = readAgentFile(Buffer.from(text), path);
      const { fields, body } = partsOf(text);
      expect([name, config.description, config.instructions]).toEqual([fields?.name, fields?.description, body]);
      expect(readAgentFile(Buffer.from(writeAgentFile('a', config)), path).config).toEqual(config);
    }
  });

  test('the repository of that history gives 60 files with all their versions', async () => {
    const repo = mkdtempSync(join(tmpdir(), 'revline-history-'));
    try {
      execFileSync(process.execPath, [sharedData('agent-history', 'make-repo'), repo]);
      const histories = await readGitHistory(repo, []);
      const recorded = recordedVersions();
      expect(histories).toHaveLength(60);
      for (const { path, versions } of histories) {
        expect(versions.map(({ subject, date, bytes }) => [subject, Date.parse(date), bytes.toString()])).toEqual(
          recorded
            .filter((one) => one.path === path)
            .map(({ subject, date, text }) => [subject, Date.parse(date), text]),
        );
      }
    } finally {
      rmSync(repo, { recursive: true });
    }
  }, 30_000);

  test('the four .agentuse files come back with their keys in place', () => {
    const paths = readdirSync(sharedData('agentuse-files')).filter((path) => path.endsWith('.agentuse'));
    expect(paths).toHaveLength(4);
    for (const path of paths) {
      const original = readFileSync(sharedData('agentuse-files', path));
      const { config } = readAgentFile(original, path);
      const written = writeAgentFile('a', config);
      const { fields, body } = partsOf(original.toString());
      expect(partsOf(written)).toEqual({ fields: { name: 'a', ...fields }, body });
      expect(readAgentFile(Buffer.from(written), path).config).toEqual(config);
    }
  });
});
