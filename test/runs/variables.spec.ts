import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const { admin } = server;
const agent = 'refunds';
const config = { instructions: 'Help {{customer}}, {{tone}}.', variables: { customer: null, tone: 'SOURCE' } };
const variables = { customer: '{{tone}}', tone: 'warmly' };
const lacking = { status: 'failed', reason: 'missing-variable', output: expect.stringContaining('customer') };

beforeEach(() => admin.createAgent({ name: agent, config }));

test('a claim has the instructions filled in, beside the configuration as it was hashed', async () => {
  await admin.requestRun({ agent, variables: { ...variables, unknown: 'x' } });
  expect(await admin.claimRun()).toMatchObject({ instructions: 'Help {{tone}}, warmly.', config, variables });

  await admin.forkRevision({ agent, config: { instructions: config.instructions }, activate: true });
  expect(await admin.requestRun({ agent, variables, claim: true })).not.toHaveProperty('instructions');
});

test('a run that lacks a required value fails, and no worker gets it, even by asking again', async () => {
  const { id: run } = await admin.requestRun({ agent, variables: { tone: 'warmly' } });
  for (const idempotencyKey of ['once', 'once']) expect(await admin.claimRun({}, { idempotencyKey })).toBeNull();
  expect(await admin.getRun({ run })).toMatchObject({ ...lacking, revision: 1 });

  await admin.requestRun({ agent });
  const { id } = await admin.requestRun({ agent, variables });
  await admin.requestRun({ agent, variables });
  for (const idempotencyKey of ['next', 'next'])
    expect(await admin.claimRun({}, { idempotencyKey })).toMatchObject({ id });

  const claim = true;
  for (const own of [
    await admin.requestRun({ agent, claim }),
    await admin.requestTestRun({ agent, revision: 1, claim }),
  ]) {
    expect(own).toMatchObject(lacking);
    expect([own.lease, own.config]).toEqual([undefined, undefined]);
  }
});

test('values cannot blow the instructions up', async () => {
  await admin.forkRevision({
    agent,
    config: { ...config, instructions: '{{customer}}'.repeat(20_000) },
    activate: true,
  });
  const run = await admin.requestRun({ agent, variables: { customer: 'x'.repeat(400_000) }, claim: true });
  expect(run).toMatchObject({ status: 'failed', reason: 'limit-instructions' });
});

test("a replay has its run's values, under those that it is given, until they are erased", async () => {
  const { id: replayOf, lease } = await admin.requestRun({ agent, variables, claim: true });
  const again = await admin.requestRun({ agent, replayOf });
  expect(again.variables).toEqual(variables);
  const changed = await admin.requestTestRun({ agent, revision: 1, replayOf, variables: { customer: 'Bo' } });
  expect(changed.variables).toEqual({ customer: 'Bo', tone: 'warmly' });

  await admin.interruptRun({ run: again.id });
  await admin.finishRun({ run: replayOf, lease: lease!, outcome: 'completed' });
  await server.http('POST', '/erasures', { run: replayOf, reason: 'Asked for' });
  expect((await admin.getRun({ run: again.id })).variables).toBeNull();
  expect((await refusal(admin.requestTestRun({ agent, revision: 1, replayOf }))).code).toBe('content-erased');
});

test('under hidden source a default reaches only a worker, and the preview still names what is newly required', async () => {
  await admin.forkRevision({ agent, config: { ...config, variables: { ...config.variables, order: null } } });
  await server.restart({ hideAgentSource: true });
  const [editor, worker] = [await server.member('ed', 'editor'), await server.member('w', 'worker')];
  const request = { agent, variables: { customer: 'Bo' }, claim: true };
  expect((await worker.requestRun(request)).instructions).toBe('Help Bo, SOURCE.');

  const preview = await editor.previewActivation({ agent, revision: 2 });
  expect(preview.capabilityChanges).toEqual([
    { field: 'variables', item: 'order', change: 'added', effect: 'breaking' },
  ]);
  const seen = [preview, await editor.requestTestRun({ ...request, revision: 1 }), await server.events()];
  expect(JSON.stringify(seen)).not.toContain('SOURCE');
});

test('a claim that has failed a run does not wait for another, nor does its repeat as a worker stops', async () => {
  await admin.requestRun({ agent });
  const claim = () => admin.claimRun({ waitSeconds: 30 }, { idempotencyKey: 'one poll' });
  // The server's clock stands still, so a wait would never end.
  expect([await claim(), await claim()]).toEqual([null, null]);
});
