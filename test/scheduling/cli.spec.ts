import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { agentWithDrafts } from '../support/cli-scene.js';
import { delivery } from '../support/webhook.js';

const served = servedForTests();

test('a schedule is added, changed without losing its other settings, and switched off', async () => {
  await agentWithDrafts(served, 'daily');
  const { id } = await served.json(['schedules', 'add', 'daily', '0 9 29 2 *', '--zone', 'Asia/Tokyo', '-i', '[7]']);
  expect(await served.ok(['schedules', 'change', 'daily', id, '--cron', '0 10 29 2 *'])).toMatch(/02-29T01:00:00Z/);
  await served.ok(`schedules disable daily ${id}`);
  expect(await served.ok('schedules daily')).toMatch(/0 10 29 2 \*\s+Asia\/Tokyo\s+skip\s+off/);
  expect((await served.client.getSchedule({ agent: 'daily', schedule: id })).input).toEqual([7]);
  expect(await served.run(['schedules', 'preview', '0 0 30 2 *'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('never fire'),
  });
});

test('the secret that a new webhook prints signs its deliveries', async () => {
  await agentWithDrafts(served, 'hooked');
  const [, id, secret] = /Trigger\s+(\S+)[^]*Secret\s+(\S+)/.exec(await served.ok('triggers add hooked --webhook'))!;
  const { run } = await served.client.deliverWebhook(delivery({ id, secret }, 'msg_1', '{}', Date.now()));
  expect((await served.client.getRun({ run })).agent).toBe('hooked');
  expect((await served.run('triggers add hooked')).code).toBe(2);
});

test("a webhook takes its sender's secret from standard input, and does not print it", async () => {
  await agentWithDrafts(served, 'shop');
  const added = await served.ok('triggers add shop --scheme shopify');
  expect(added).toContain("waits for the sender's secret");
  const [rotate] = /triggers rotate .* --secret -/.exec(added)!;
  const rotated = await served.ok(rotate, { stdin: 'shpss_secret\r\n' });
  expect(rotated).not.toMatch(/shpss|waits/);
  // Shopify's own library accepts this signature.
  const headers = {
    'x-shopify-hmac-sha256': 'VRFsFBz8GHEGHWmLc+9pVPx9QvXkaoEC/573ahqm7dc=',
    'x-shopify-webhook-id': 'a',
  };
  const body = '{"id": 820982911946154508}';
  expect((await fetch(/http\S+/.exec(rotated)![0], { method: 'POST', headers, body })).status).toBe(202);
});

test('stop holds a case, and a person reopens it', async () => {
  await served.ok('queues create inbox');
  await served.client.createAgent({ name: 'sorter', config: { instructions: 'Sort.', queues: ['inbox'] } });
  await served.ok('triggers add sorter --queue inbox --in-dry-run');
  const { id, priority } = await served.json('cases add inbox --input hello --priority -3');
  await served.client.claimRun({ agents: ['sorter'] });
  expect([priority, await served.ok('stop sorter')]).toEqual([-3, expect.stringContaining('paused')]);
  expect(await served.ok('cases inbox')).toMatch(/held \(interrupted\).*sorter, revision 1/);
  expect(await served.ok(`cases reopen inbox ${id}`)).toContain('is pending');
  expect(await served.ok(`cases show inbox ${id}`)).toMatch(/pending[^]*hello/);
});

test.each(['promote', 'deploy'])('%s names the trigger that it switches off', async (way) => {
  const [agent, queue, config] = [`by-${way}`, `for-${way}`, { instructions: 'Take nothing.' }];
  const { client } = served;
  await client.createQueue({ name: queue });
  await client.createAgent({ name: agent, config: { instructions: 'Take.', queues: [queue] } });
  const { id } = await client.createTrigger({ agent, kind: 'case', queue });
  await client.forkRevision({ agent, config });
  await client.createStagingCopy({ agent, name: `${agent}-copy` });
  await client.forkRevision({ agent: `${agent}-copy`, config, activate: true });
  const command = way === 'promote' ? `promote ${agent} 2` : `deploy ${agent}-copy`;
  expect(await served.ok(command)).toContain(`Trigger ${id} is now off`);
});

test('alerts say so where the server cannot send them', async () => {
  await agentWithDrafts(served, 'quiet');
  expect(await served.run('alerts quiet --email ops@example.com')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no mail server'),
  });
  expect(await served.ok('alerts quiet')).toContain('not reported');
});
