import { beforeAll, expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';

const served = servedForTests();
const agent = 'refunds';
beforeAll(() => served.client.createAgent({ name: agent, config: { instructions: 'Work.' } }));

test('every --type counts', async () => {
  const events = await served.json('log --type AgentCreated --type revisionactivated --json');
  expect(events.map(({ entry }) => entry.type)).toEqual(['AgentCreated', 'RevisionActivated']);
});

test.each([
  ['log --actor admin --actor ops-1', '--actor was given more than once'],
  ['runs -n 1 --limit 2', '--limit was given more than once'],
  ['--workspace other agents --workspace default', '--workspace was given more than once'],
  ['triggers change refunds ID --in-dry-run --no-in-dry-run', 'in-dry-run was given more than once'],
  ['settings refunds concurrency=1 concurrency=2', 'concurrency was given more than once'],
  ['log refunds --agent other', 'not both refunds and other'],
  ['runs refunds --agent other', 'not both refunds and other'],
])('`%s` is wrong usage, since one would be dropped', async (command, message) => {
  expect(await served.run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
