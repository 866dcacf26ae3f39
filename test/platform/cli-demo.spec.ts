import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { onTerminal } from '../support/terminal.js';

const scratch = mkdtempSync(join(tmpdir(), 'revline-test-'));
const options = { cwd: scratch, env: { TMPDIR: scratch, REVLINE_WORKSPACE: 'elsewhere', REVLINE_TOKEN: 'other' } };
afterAll(() => rmSync(scratch, { recursive: true }));

test('off a terminal it plays the story, exits 0 and leaves nothing', async () => {
  const { code, stdout, stderr } = await runCli(['demo'], options);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('The worker is a script');
  expect(stdout).toMatch(/Revision 2 of refunds is active[^]*ends on revision 1\. Declined order 1002/);
  expect(stdout).toMatch(/Refunded order 1003[^]*Rolled back[^]*Declined order 1003[^]*RevisionRolledBack/);
  expect(stdout).toMatch(
    /gets 25% of runs[^]*The candidate is worse[^]*The rollout was stopped, and revision \d stayed/,
  );
  expect(stdout).toMatch(/The guard rolled back from revision \d to revision \d\. Runs with issues rose from 0 of \d+/);
  expect(stdout).toMatch(/Declined order 1004[^]*2 waiting cases will meet[^]*Refunded order 1005/);
  expect(stdout).toMatch(/will be disabled[^]*Rolled back[^]*still off[^]*triggers enable[^]*Refunded order 1006/);
  expect(stdout).toMatch(/Declined order 1007[^]*Proposed change[^]*Refunded order 1007[^]*applied[^]*restored/);
  expect(stdout).toMatch(/Kettle[^]*shop.refund was simulated[^]*Paid back 40[^]*succeeded .* shop.refund/);
  expect(readdirSync(scratch)).toEqual([]);
});

test('on a terminal it stays up to be explored, until Ctrl-C', async () => {
  const terminal = onTerminal('demo', options);
  const screen = await terminal.shows('Ctrl-C stops it');
  const [, REVLINE_URL, tokenFile] = /REVLINE_URL=(\S+)\n.*\$\(cat (\S+)\)/.exec(screen)!;
  const agents = await runCli(['agents'], { env: { REVLINE_URL, REVLINE_TOKEN: readFileSync(tokenFile!, 'utf8') } });
  terminal.type('\x03');
  expect(await terminal.ended).toMatchObject({ code: 0 });
  expect(agents.stdout).toContain('refunds');
  expect(readdirSync(scratch)).toEqual([]);
});

test('Ctrl-C in the middle of the story leaves nothing either', async () => {
  const terminal = onTerminal('demo', options);
  await terminal.answer('revline pull', '\x03');
  expect(await terminal.ended).toMatchObject({ code: 0, screen: expect.not.stringContaining('error:') });
  expect(readdirSync(scratch)).toEqual([]);
});
