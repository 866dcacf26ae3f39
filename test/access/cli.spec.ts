import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { activeNumber, agentWithDrafts, colleague } from '../support/cli-scene.js';
import { onTerminal } from '../support/terminal.js';

const served = servedForTests();
const holding = (token: string) => ({ env: { REVLINE_TOKEN: token.trim() } });

test('a member is added, changed and removed', async () => {
  const member = holding(await served.ok('members add editor-1 --role editor --agents a,b'));
  expect(await served.json('whoami', member)).toMatchObject({ name: 'editor-1', role: 'editor', agents: ['a', 'b'] });
  expect(await served.ok('members')).toMatch(/\neditor-1 +editor +a, b /);
  expect(await served.run('members remove admin', member)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/whoami/),
  });
  expect(await served.ok('members change editor-1 --role auditor --all-agents')).toBe('editor-1 is now auditor.\n');
  await served.ok('members remove editor-1');
  expect(await served.run('whoami', member)).toMatchObject({ code: 1 });
});

test('a token is issued, listed and revoked', async () => {
  await colleague(served, 'worker-1', 'worker');
  const { id, token, createdAt, expiresAt } = await served.json('members tokens issue worker-1 --expires 30d');
  expect((Date.parse(expiresAt) - Date.parse(createdAt)) / 86_400_000).toBeCloseTo(30);
  await served.ok('whoami', holding(token));
  await served.ok(`members tokens revoke worker-1 ${id}`);
  expect(await served.run('whoami', holding(token))).toMatchObject({ code: 1 });
  expect(await served.ok('members tokens worker-1')).toMatch(new RegExp(`never\n${id} .* revoked `));
});

test.each(['members add x', 'members add x --role boss', 'members change admin', 'members ad x', 'policy review=on'])(
  '`%s` is wrong usage',
  async (command) => expect(await served.run(command)).toMatchObject({ code: 2, stdout: '' }),
);

test('a workspace has its own admin and agents', async () => {
  const env = { REVLINE_WORKSPACE: 'other', REVLINE_TOKEN: (await served.ok('workspaces create other')).trim() };
  await served.ok('push - --name theirs', { env, stdin: 'Work.' });
  expect(await served.json('agents', { env })).toMatchObject([{ name: 'theirs' }]);
  expect(await served.ok('agents')).not.toContain('theirs');
  expect(await served.ok('workspaces')).toMatch(/\nother /);
});

test('under review, a push waits with a notice, and an approval is of what was shown', async () => {
  await agentWithDrafts(served, 'reviewed');
  expect(await served.json('policy requireReview=true')).toEqual({
    requireReview: true,
    requireTool: false,
    requireSignedInReview: false,
    requireTrial: false,
    retainRunContentDays: null,
  });
  expect(await served.ok('policy')).toMatch(/requireReview +true/);
  const push = ['push', served.write('reviewed.md', 'Two.\n'), '--activate'];
  expect(await served.ok(push)).toMatch(/Awaiting review.*revline approve reviewed 2/);
  expect(await served.run('activate reviewed')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/revline approve/),
  });
  expect(await served.run('approve reviewed')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/another member/),
  });

  const { env } = await colleague(served, 'ops-1', 'operator');
  const terminal = onTerminal('approve reviewed', served.options({ env }));
  await terminal.shows('Approve revision 2?');
  await served.client.saveRevision({
    agent: 'reviewed',
    revision: 2,
    config: { instructions: 'Three.\n' },
    ifMatch: '2',
  });
  terminal.type('y\n');
  expect(await terminal.ended).toMatchObject({ code: 1 });

  expect(await served.ok('approve reviewed', { env })).toMatch(/\+Three\.[^]*approved, by ops-1/);
  await served.ok('activate reviewed');
  expect(await activeNumber(served, 'reviewed')).toBe(2);
});
