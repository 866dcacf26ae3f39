import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { shortId } from '#libs/wording/words';
import { Served } from '../support/cli.js';
import { useCrm } from '../support/crm.js';
import { askedApproval, HeldRun } from '../support/gateway.js';

const crm = useCrm();
const served = new Served();
const agent = 'refunds';
const tools = ['crm.find_customer', 'crm.refund', 'crm.delete_customer', 'Read'];
const config = { instructions: 'Help.', tools, gates: ['crm.refund'] };

beforeAll(async () => {
  crm.configure({ memberCredential: { env: 'CRM_TOKEN' } });
  await served.start(['--config', crm.config]);
  await served.client.createAgent({ name: agent, config });
  await served.ok('credentials set crm', { stdin: 'the-admins-own\r\n' });
});
afterAll(() => served.remove());

test("tools shows the catalog and what becomes of an agent's calls, and promote points to the acknowledgment", async () => {
  expect(await served.ok('tools')).toMatch(/crm.find_customer +read +Finds a customer/);
  expect(await served.ok(`tools ${agent}`)).toMatch(/read +real\n.*write +simulated\n.*simulated\nRead +- +unenforced/);
  expect(await served.ok('agents')).toContain('dry run, 1 tool unenforced');
  const { id } = await served.client.requestTestRun({ agent, revision: 1, claim: true });
  expect(await served.ok(`runs show ${id}`)).toContain('dry run, 1 tool unenforced');
  await served.client.interruptRun({ run: id });
  expect(await served.run(`promote ${agent}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('tools acknowledge'),
  });
  await served.ok(`tools acknowledge ${agent} crm.delete_customer`);
  await served.ok(`promote ${agent}`);
});

test('a call is approved, listed among the writes, and replayed from fixtures', async () => {
  const { client } = served;
  await client.changeSettings({ agent, recordFixtures: true });
  const run = await HeldRun.of(client.requestRun({ agent, claim: true }));
  const answer = run.call('crm.refund', { order: 7 });
  const approval = await askedApproval(client, run.id);
  expect(await served.ok('approvals')).toMatch(new RegExp(`${approval} .* crm.refund +{"order":7}`));
  expect(await served.ok(`approvals approve ${approval}`)).toContain('"order": 7');
  await answer;
  expect(crm.calls()).toMatchObject([{ token: 'the-admins-own' }]);
  expect(await served.json(`writes ${agent} --revision 1`)).toMatchObject([{ approval, status: 'succeeded' }]);
  expect(await served.ok('writes')).toMatch(new RegExp(` ${shortId(run.id)} +${agent} .* crm.refund +{"order":7}`));
  expect(await served.ok(`runs show ${run.id}`)).toContain('crm.refund {"order":7}: succeeded');
  expect(await served.json(`replay ${run.id} --fixtures`)).toMatchObject({
    source: 'test',
    replayOf: run.id,
    fixtures: true,
  });
});

test('deploy shows the change, and needs --replaces once production has moved', async () => {
  await served.ok(`staging ${agent} trial`);
  await served.client.forkRevision({
    agent: 'trial',
    config: { ...config, instructions: 'Help more.' },
    activate: true,
  });
  await served.client.forkRevision({ agent, config: { ...config, title: 'Moved' }, activate: true });
  expect(await served.run('deploy trial')).toMatchObject({ code: 1, stderr: expect.stringContaining('--replaces 2') });
  expect(await served.ok('deploy trial --replaces 2')).toMatch(
    /Help more[^]*Deployed. Revision 3 of refunds is active/,
  );
});
