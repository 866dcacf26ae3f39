import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { commitOf, readGitHistory } from './git-history.js';
import { readAgentFile } from './read.js';

const DATE = '2025-03-01T10:00:00-04:00';
const LONG = Array.from({ length: 20 }, (_, line) => `Follow rule ${line}.\n`).join('');
const originalEnvironment = process.env;
let scratch: string;
let repo: string;

beforeEach(() => {
  scratch = mkdtempSync(join(tmpdir(), 'revline-git-'));
  repo = join(scratch, 'repo');
  process.env = { ...originalEnvironment };
  mkdirSync(repo);
  git('init', '--initial-branch=main');
});

afterEach(() => {
  process.env = originalEnvironment;
  rmSync(scratch, { recursive: true });
});

function git(...args: string[]) {
  const env = { PATH: originalEnvironment.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_AUTHOR_DATE: DATE };
  const identity = ['-c', 'user.name=ops-1', '-c', 'user.email=ops-1@example.com'];
  return execFileSync('git', ['-C', repo, ...identity, ...args], { env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Commits files; null removes one. */
function commit(subject: string, files: Record<string, string | null>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    if (text === null) rmSync(join(repo, path));
    else writeFileSync(join(repo, path), text);
  }
  git('add', '--all');
  git('commit', '--allow-empty', '-m', subject);
}

async function subjects(...pathspecs: string[]) {
  const histories = await readGitHistory(repo, pathspecs);
  return Object.fromEntries(histories.map(({ path, versions }) => [path, versions.map(({ subject }) => subject)]));
}

describe("a file's history", () => {
  test('is oldest first, with each commit, and follows an edited rename from outside the pathspec', async () => {
    commit('Add: café', { 'old.txt': LONG });
    const first = git('rev-parse', 'HEAD');
    commit('Nothing', {});
    commit('Move', { 'old.txt': null, 'agents/a.md': `${LONG}More.` });
    const versions = [
      { commit: first, date: DATE, subject: 'Add: café', path: 'old.txt', bytes: Buffer.from(LONG) },
      {
        commit: git('rev-parse', 'HEAD'),
        date: DATE,
        subject: 'Move',
        path: 'agents/a.md',
        bytes: Buffer.from(`${LONG}More.`),
      },
    ];
    expect(await readGitHistory(repo, ['agents'])).toEqual([{ path: 'agents/a.md', versions }]);
  });

  test('is not shared with a copy, or with a later file of the old name', async () => {
    commit('add', { 'agents/a.md': LONG });
    commit('copy', { 'agents/copy.md': LONG });
    commit('move', { 'agents/a.md': null, 'agents/b.md': LONG });
    commit('reuse', { 'agents/a.md': 'New.' });
    const expected = { 'agents/a.md': ['reuse'], 'agents/b.md': ['add', 'move'], 'agents/copy.md': ['copy'] };
    expect(await subjects()).toEqual(expected);
    expect(await subjects('agents/a.md')).toEqual({ 'agents/a.md': ['reuse'] });
  });

  test('outlasts a deletion, and has no version for a change of mode', async () => {
    commit('add', { 'agents/a.md': 'One.', 'agents/gone.md': LONG });
    commit('delete', { 'agents/a.md': null, 'agents/gone.md': null });
    commit('restore', { 'agents/a.md': 'Two.' });
    chmodSync(join(repo, 'agents/a.md'), 0o755);
    commit('mode', {});
    expect(await subjects()).toEqual({ 'agents/a.md': ['add', 'restore'] });
  });

  test('ends with what a merge made', async () => {
    commit('add', { 'agents/a.md': LONG });
    git('checkout', '-b', 'side');
    commit('side', { 'agents/a.md': `${LONG}Last.\n` });
    git('checkout', 'main');
    commit('main', { 'agents/a.md': `First.\n${LONG}` });
    git('merge', 'side', '-m', 'merge');
    const [{ versions }] = await readGitHistory(repo, []);
    expect(versions.map(({ subject }) => subject)).toEqual(['add', 'main', 'merge']);
    expect(versions[2].bytes.toString()).toBe(`First.\n${LONG}Last.\n`);
  });

  test('is found under odd paths, and not for symlinks, submodules or staged files', async () => {
    const odd = ['-dash.md', 'a "b".md', 'line\nbreak.md', '日本.md'];
    commit('add', Object.fromEntries([...odd, 'link.md'].map((path) => [path, path])));
    rmSync(join(repo, 'link.md'));
    symlinkSync('-dash.md', join(repo, 'link.md'));
    git('add', '--all');
    git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module.md`);
    git('commit', '-m', 'link');
    writeFileSync(join(repo, 'staged.md'), 'Go.');
    git('add', 'staged.md');
    expect(Object.keys(await subjects('*.md'))).toEqual(odd);
    expect(await subjects('-dash.md')).toEqual({ '-dash.md': ['add'] });
  });

  test('holds only the start of an oversized version, which the reader refuses', async () => {
    commit('huge', { 'agents/a.md': 'x'.repeat(3 * 2 ** 20) });
    commit('small', { 'agents/a.md': 'Go.' });
    const [{ versions }] = await readGitHistory(repo, []);
    expect(versions.map(({ bytes }) => bytes.length)).toEqual([2 ** 20 + 1, 3]);
    expect(() => readAgentFile(versions[0].bytes, 'a.md')).toThrow(/limit of 1 MiB/);
  });

  test("does not depend on git's configuration or variables, or on a work tree", async () => {
    commit('café', { 'agents/é.md': LONG });
    commit('move and copy', { 'agents/é.md': null, 'agents/b.md': `${LONG}b`, 'agents/c.md': `${LONG}More.` });
    const expected = await readGitHistory(repo, ['*.md']);
    git('clone', '--bare', '.', '../bare');
    writeFileSync(
      join(scratch, 'config'),
      '[diff]\nrenames=copies\nrenameLimit=1\nrelative\norderFile=/missing\n[color]\nui=always\n[core]\nabbrev=5\n' +
        '[log]\nshowRoot=false\nshowSignature\nfollow\ndate=relative\n[i18n]\nlogOutputEncoding=UTF-16\n',
    );
    Object.assign(process.env, {
      GIT_CONFIG_GLOBAL: join(scratch, 'config'),
      GIT_DIR: scratch,
      GIT_LITERAL_PATHSPECS: '1',
    });
    expect(await readGitHistory(join(repo, 'agents'), ['*.md'])).toEqual(expected);
    expect(await readGitHistory(join(scratch, 'bare'), ['*.md'])).toEqual(expected);
  });
});

describe('the files that count as agents', () => {
  const declared = '---\nname: a\ndescription: b\n---\nGo.';
  const agents = {
    '.claude/agents/security.md': 'Go.',
    '.github/chatmodes/plan.chatmode.md': 'Go.',
    '.opencode/agent/review.md': 'Go.',
    'agents/plain.json': '{"instructions": "Go."}',
    'agents/plain.yml': 'instructions: Go.',
    'flat.md': declared,
    'jobs/news.agentuse': 'Go.',
    'licensed.md': `<!-- MIT -->\n${declared}`,
    'plugins/docs/agents/writer.md': declared,
    'team/plan.agent.md': 'Go.',
  };
  const others = {
    '.claude/agents/README.md': 'About.',
    '.claude/commands/ship.md': declared,
    '.claude/skills/pdf/SKILL.md': declared,
    '.github/ISSUE_TEMPLATE/bug.md': declared,
    'CHANGELOG.md': 'News.',
    'CLAUDE.md': 'Rules.',
    LICENSE: 'MIT',
    'agents/package.json': '{"name": "a"}',
    'docs/agents/overview.md': 'About.',
    'node_modules/a/agents/a.md': declared,
    'package.json': '{"name": "a", "description": "b"}',
    'prompts/README.md': 'About.',
    'prompts/plain.md': 'Go.',
    'prompts/plain.txt': 'Go.',
  };

  test('leave out what else a repository holds, unless a pathspec asks for it', async () => {
    commit('add', { ...agents, ...others });
    const found = async (...pathspecs: string[]) => Object.keys(await subjects(...pathspecs));
    expect(await found()).toEqual(Object.keys(agents));
    expect(await found('prompts')).toEqual(['prompts/plain.md']);
    expect(await found('./prompts/plain.txt', 'CLAUDE.md')).toEqual(['CLAUDE.md', 'prompts/plain.txt']);
    expect(await found('.claude')).toEqual(['.claude/agents/security.md']);
    expect(await found('.claude/commands')).toEqual(['.claude/commands/ship.md']);
  });
});

test('a history that cannot be read is refused with the cause', async () => {
  await expect(readGitHistory(scratch, [])).rejects.toThrow(/not a git repository/);
  await expect(readGitHistory(join(scratch, 'missing'), [])).rejects.toThrow(/No such file or directory/);
  await expect(subjects()).rejects.toThrow(/has no commits/);
  commit('add', { 'README.md': 'About.' });
  await expect(subjects()).rejects.toThrow(/no agent files/);
  await expect(subjects('README.md', 'agnets')).rejects.toThrow(/No file .* matches 'agnets'\./);
  process.env.PATH = scratch;
  await expect(subjects()).rejects.toThrow(/Cannot run git.*Install it/);
});

describe('the commit of a file', () => {
  test('is the head, and is dirty where the file is changed or untracked', async () => {
    commit('add', { 'agents/-é.md': '\ufeffGo.\n' });
    const file = join(repo, 'agents/-é.md');
    const head = { commit: git('rev-parse', 'HEAD'), date: DATE, subject: 'add', path: 'agents/-é.md' };
    writeFileSync(file, '\ufeffGo.\r\n');
    expect(await commitOf(file)).toEqual({ ...head, dirty: false });
    writeFileSync(file, 'Stop.\n');
    expect(await commitOf(file)).toEqual({ ...head, dirty: true });
    writeFileSync(join(repo, 'new.md'), 'Go.');
    expect(await commitOf(join(repo, 'new.md'))).toEqual({ ...head, path: 'new.md', dirty: true });
  });

  test('is undefined without a repository, a commit or git', async () => {
    for (const folder of [scratch, repo]) {
      writeFileSync(join(folder, 'a.md'), 'Go.');
      expect(await commitOf(join(folder, 'a.md'))).toBeUndefined();
    }
    commit('add', {});
    process.env.PATH = scratch;
    expect(await commitOf(join(repo, 'a.md'))).toBeUndefined();
  });
});
