import { resolve } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { agentNameFor, refuseCollisions } from './naming.js';

describe("an agent's name", () => {
  const path = 'team/mail/triage.v2.md';

  test("is the one given, else the front matter's, else the file's", () => {
    expect(agentNameFor(path, 'declared', { name: 'given', nameFrom: 'path' })).toBe('given');
    expect(agentNameFor(path, 'declared', {})).toBe('declared');
    expect(agentNameFor(path, undefined, {})).toBe('triage.v2');
  });

  test.each([
    ['file', path, 'triage.v2'],
    ['folder', path, 'mail'],
    ['path', path, 'team.mail.triage.v2'],
    ['path', `./${path}`, 'team.mail.triage.v2'],
    ['path', resolve(path), 'team.mail.triage.v2'],
    ['path', '.claude/agents/triage.md', 'claude.agents.triage'],
    ['path', '/elsewhere/triage.agentuse', 'elsewhere.triage'],
    ['file', 'Beast Mode.chatmode.md', 'Beast-Mode.chatmode'],
    ['file', 'cafe\u0301.md', 'caf\u00e9'],
  ] as const)('comes from the %s of %s on request', (nameFrom, from, name) => {
    expect(agentNameFor(from, 'declared', { nameFrom })).toBe(name);
  });

  test('is refused with what to do, when it is not a name', () => {
    expect(() => agentNameFor(path, 'Mail Triage', {})).toThrow(/triage\.v2\.md: "Mail Triage".*--name,.*--name-from/);
  });
});

describe('files that would land on one agent', () => {
  const files = (...agents: string[]) => agents.map((agent, at) => ({ path: `${at}.md`, agent }));

  test.each(['triage', 'Triage'])('are refused by path: %s', (second) => {
    expect(() => refuseCollisions(files('triage', 'other', second))).toThrow(
      `0.md (as "triage") and 2.md (as "${second}").`,
    );
  });

  test('are not files with distinct names', () => {
    expect(() => refuseCollisions(files('triage', 'other'))).not.toThrow();
  });
});
