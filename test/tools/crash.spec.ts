import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { useCrm } from '../support/crm.js';
import { askedApproval, eventually, HeldRun } from '../support/gateway.js';

const crm = useCrm();
const agent = 'refunds';
const input = { order: 7, behave: 'wait' };
let served: Served;
let run: HeldRun;
let approval: string;

async function killAndRestart() {
  await served.stop('SIGKILL');
  await served.start(['--config', crm.config]);
  run = await HeldRun.of(run.claim, served.url);
}

const refund = (key?: string) => run.call('crm.refund', input, { key }).catch((error) => error);
const writes = async () => (await served.client.listWrites()).items.map(({ status }) => status);

async function ask(key?: string) {
  const answer = refund(key);
  approval = await askedApproval(served.client, run.id);
  return { answer };
}

beforeEach(async () => {
  served = await new Served().start(['--config', crm.config]);
  const tools = ['crm.refund'];
  await served.client.createAgent({ name: agent, config: { instructions: 'Help.', tools, gates: tools } });
  await served.client.promoteAgent({ agent });
  run = await HeldRun.of(served.client.requestRun({ agent, claim: true }));
});
afterEach(() => served.remove());

test('kill -9 before an approval, after it and after its write leaves one write', async () => {
  crm.signal('release');
  await ask('step-1');
  await killAndRestart();
  await served.client.approveCall({ approval });
  await killAndRestart();
  expect(crm.calls()).toEqual([]);
  expect(await refund('step-1')).toMatchObject({ status: 'succeeded' });
  await killAndRestart();
  expect(await refund('step-1')).toMatchObject({ status: 'succeeded' });
  expect([crm.calls().length, await writes()]).toEqual([1, ['succeeded']]);
});

test('kill -9 during an approved write leaves it unknown, and it is never sent again', async () => {
  await ask();
  await served.client.approveCall({ approval });
  await eventually(() => crm.calls().length);
  await killAndRestart();
  crm.signal('release');
  expect(await writes()).toEqual(['unknown']);
  const again = await refund();
  expect(again).toMatchObject({ status: 'unknown', isError: true });

  expect(await served.ok('writes --unknown')).toContain(again.id);
  expect(await served.ok(`writes settle ${again.id} succeeded`)).toContain('succeeded (settled by admin)');
  expect(await refund()).toMatchObject({ status: 'succeeded', text: expect.stringContaining('already been made') });
  expect(crm.calls()).toHaveLength(1);
});

test('SIGTERM lets a write in flight end, so that its outcome is known', async () => {
  const { answer } = await ask();
  await served.client.approveCall({ approval });
  await eventually(() => crm.calls().length);
  const stopped = served.stop();
  await eventually(() =>
    fetch(`${served.url}/healthz`).then(
      ({ ok }) => !ok,
      () => true,
    ),
  );
  crm.signal('release');
  expect(await answer).toMatchObject({ status: 'succeeded' });
  expect(await stopped).toBe(0);
});
