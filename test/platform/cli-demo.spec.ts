import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { onTerminal } from '../support/terminal.js';

const scratch = mkdtempSync(join(tmpdir(), 'revline-test-'));
const options = { cwd: scratch, env: { TMPDIR: scratch, REVLINE_WORKSPACE: 'elsewhere', REVLINE_TOKEN: 'other' } };
afterAll(() => rmSync(scratch, { recursive: true }));

/** How the demo ends does not depend on its length, so only the first test plays past the first chapter. */
const story = pathToFileURL('dist/apps/cli/demo/story.js').href;
const cut = `if (process.argv.includes("demo")) (await import(${JSON.stringify(story)})).STORY.length = 1`;
const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(cut)}`;
const oneChapter = { ...options, env: { ...options.env, NODE_OPTIONS } };

test('off a terminal it plays the story, exits 0 and leaves nothing', async () => {
  const { code, stdout, stderr } = await runCli(['demo'], options);
  const trouble = stderr.replace(/^(refunds\.md is draft \d|Trial \S+: 3 examples|Round \d+:) .*\n/gm, '');
  expect({ code, trouble }).toEqual({ code: 0, trouble: '' });
  expect(stdout).toContain('The agent is a script');
  expect(stdout).toMatch(/completed +none +reported .* customer-1003/);
  expect(stdout).toMatch(/would call refund in 2 examples[^]*broken +last year[^]*failed: 1 broken[^]*passed: 3/);
  expect(stdout).toMatch(/gets 25% of runs[^]*The candidate is worse.*The rollout was stopped, and revision 1 stayed/);
  expect(stdout).toMatch(/revision 3 had \d+ runs[^]*customer-3\d+ +completed +critical +refund: succeeded/);
  expect(stdout).toMatch(/Revision 4 of refunds is active[^]*ends on revision 1\. Declined order 1004[^]*Rolled back/);
  expect(stdout).toMatch(/Kettle[^]*shop.refund was simulated[^]*Paid back 40[^]*succeeded .* shop.refund/);
  expect(stdout).toMatch(/Verified all \d+ events[^]*\d+ assignments recomputed\nErased +1 piece[^]*The end\./);
  expect(readdirSync(scratch)).toEqual([]);
});

test('on a terminal it stays up to be explored, until Ctrl-C', async () => {
  const terminal = onTerminal('demo', oneChapter);
  const screen = await terminal.shows('Ctrl-C stops it');
  const [, REVLINE_URL, tokenFile] = /REVLINE_URL=(\S+)\n.*\$\(cat (\S+)\)/.exec(screen)!;
  const agents = await runCli(['agents'], { env: { REVLINE_URL, REVLINE_TOKEN: readFileSync(tokenFile!, 'utf8') } });
  terminal.type('\x03');
  expect(await terminal.ended).toMatchObject({ code: 0, screen: expect.not.stringContaining('revline try') });
  expect(agents.stdout).toContain('refunds');
  expect(readdirSync(scratch)).toEqual([]);
});

test('Ctrl-C in the middle of the story leaves nothing either', async () => {
  const terminal = onTerminal('demo', options);
  await terminal.answer('revline push', '\x03');
  expect(await terminal.ended).toMatchObject({ code: 0, screen: expect.not.stringContaining('error:') });
  expect(readdirSync(scratch)).toEqual([]);
});
