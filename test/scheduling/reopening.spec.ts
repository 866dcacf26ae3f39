import { beforeEach, expect, test } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';
import { onTerminal } from '../support/terminal.js';
import { agent, queue, useBacklog } from './backlog.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const { add, read, work } = useBacklog(server);
const options = () => ({ env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });
const cli = (line: string) => runCli(line.split(' '), options());

async function refund(input: object) {
  const held = await HeldRun.of(server.admin.claimRun());
  await held.call('crm.find_customer');
  await held.call('crm.refund', input);
  return () => server.admin.finishRun({ ...held.report, outcome: 'completed' });
}

beforeEach(async () => {
  const config = { instructions: 'Refund.', queues: [queue], tools: ['crm.find_customer', 'crm.refund'] };
  for (let revision = 2; revision <= 3; revision++) await server.admin.forkRevision({ agent, config, activate: true });
});

test('reopen-revision is refused while it is active, and then shows the real writes and asks', async () => {
  const [paid] = [await add(), await add(), await add()];
  await refund({ order: 1001 }).then((finish) => finish());
  await refund({ order: 1002, behave: 'die' }).then((finish) => finish());
  await work();
  const command = `cases reopen-revision ${agent} 3`;
  expect(await cli(`${command} --yes`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('still in production'),
  });

  await server.admin.rollBack({ agent });
  const script = await cli(command);
  expect(script.stderr).toMatch(
    /succeeded +crm.refund +\{"order":1001\}\n.*unknown +crm.refund[^]*1 write may or may not/,
  );
  expect(script.stderr).not.toContain('find_customer');
  expect([script.code, (await read(paid)).status]).toEqual([1, 'completed']);

  const terminal = onTerminal(command, options());
  await terminal.answer('3 cases that revision 3', '');
  await terminal.answer('Reopen?', 'y\n');
  expect(await terminal.ended).toMatchObject({ code: 0, screen: expect.stringContaining('Reopened 3 cases.') });
  expect((await cli(`${command} --yes`)).stdout).toContain('left no case to reopen');

  await refund({ order: 1001 }).then((finish) => finish());
  expect(await cli(`cases reopen ${queue} ${paid}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/payer 3 .*1001[^]*payer 2 .*1001/),
  });
  expect((await cli(`cases reopen ${queue} ${paid} --yes`)).code).toBe(0);
});

test('over HTTP, a case that wrote is reopened only as far as its writes were seen', async () => {
  const { admin } = server;
  const [, seen] = [await add(), await add()];
  const finishLate = await refund({ order: 1 });
  await refund({ order: 2 }).then((finish) => finish());
  await admin.rollBack({ agent });
  const { items } = await admin.previewReopenHandledCases({ agent, revision: 3 });
  expect(items).toMatchObject([{ id: seen, writes: [{ arguments: { order: 2 } }], writesCut: false }]);
  const seenThrough = items[0].position;
  await finishLate();
  for (const asked of [{}, { seenThrough }])
    expect((await refusal(admin.reopenHandledCases({ agent, revision: 3, ...asked }))).code).toBe('writes-unseen');

  await admin.createAgent({ name: 'helper', config: { instructions: 'Help.', queues: [queue] } });
  const scoped = await server.member('ops-1', 'operator', ['helper']);
  expect(await scoped.previewReopenCase({ queue, case: seen })).toMatchObject({ writes: [], writesCut: true });

  // The same request again, after its answer was lost and the case has run once more.
  await admin.reopenCase({ queue, case: seen, seenThrough });
  await refund({ order: 2 }).then((finish) => finish());
  expect((await refusal(admin.reopenCase({ queue, case: seen, seenThrough }))).code).toBe('writes-unseen');
});
