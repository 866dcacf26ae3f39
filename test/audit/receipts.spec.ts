import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { exportTo } from './witnessing.js';

const server = useServer();
const { admin } = server;
const agent = 'support';
const instructions = 'SECRET: never refund more than "50".\nBe kind.';

beforeEach(async () => {
  const { id: file } = await admin.uploadFile({ content: Buffer.from('SECRET prices') });
  const config = {
    instructions,
    files: [{ name: 'SECRET.txt', file }],
    criteria: [{ text: 'SECRET criterion' }],
  };
  await admin.createAgent({ name: agent, config });
  await admin.requestRun({ agent, input: 'SECRET of another customer', user: 'SECRET bob' });
});

async function receiptOf(run: string) {
  const out = join(server.data, 'receipt');
  const { read, verify } = await exportTo(out, admin, run, true);
  const text = readdirSync(out).map(read).join('');
  expect(text).not.toMatch(/SECRET|manifest|FileStored/);
  return { text, verify, events: String(read('events.jsonl')) };
}

async function reported(fields: object) {
  const [id, now] = [randomUUID(), new Date(server.clock.now()).toISOString()];
  const run = { id, agent, revision: 1, startedAt: now, endedAt: now, outcome: 'completed' as const };
  await admin.reportRuns({ runs: [{ ...run, input: 'My order', output: 'Refunded', ...fields }] });
  return id;
}

test('the receipt of a claimed run holds what was said, and verifies with no excuse', async () => {
  const { id: run, lease } = await admin.requestRun({ agent, claim: true, input: 'My order', user: 'ada' });
  await admin.finishRun({ run, lease, outcome: 'completed', output: 'Refunded' });
  const criterion = (await admin.getActiveRevision({ agent })).config!.criteria![0].id!;
  await admin.evaluateRun({ run, verdicts: [{ criterion, passed: false, reason: 'SECRET reason' }] });
  await admin.scoreRun({ run, name: 'tone', value: 1, comment: 'SECRET comment' });
  const { text, verify, events } = await receiptOf(run);
  expect(text).toMatch(/My order[^]*Refunded/);
  for (const changed of [
    events.replace('Refunded', 'Denied'),
    events.replace(/"content":\{"output".*/, '"content":{}}'),
  ])
    await expect(
      verify(
        {},
        {
          events: async function* () {
            yield Buffer.from(changed);
          },
        },
      ),
    ).rejects.toThrow('"output"');

  const [out, env] = [join(server.data, 'out'), { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN }];
  await runCli(['export', '--run', run, '--receipt', '--out', out], { env });
  const { stdout } = await runCli(['verify', out, '--key', await admin.getVerifierKey()]);
  expect(stdout).toMatch(/Verified the receipt of run [^]*Left out +the configuration, files, reasons, comment/);
});

test('a transcript is in it, unless it quotes the instructions, or the source is hidden', async () => {
  const plain = await reported({ steps: [{ role: 'assistant', content: 'Be kind. Looking it up' }] });
  expect((await receiptOf(plain)).text).toContain('Looking it up');
  const quoting = await receiptOf(await reported({ steps: [{ role: 'system', content: instructions }] }));
  expect(await quoting.verify()).toMatchObject({ receipt: { leftOut: ['steps'] } });
  const messages = [{ role: 'system', content: instructions }];
  const framed = await reported({ input: messages, output: { messages } });
  const prompts = { receipt: { leftOut: ['input', 'output'].map((name) => `${name} (said to hold a system prompt)`) } };
  expect(await (await receiptOf(framed)).verify()).toMatchObject(prompts);
  await server.restart({ hideAgentSource: true });
  expect(await (await receiptOf(framed)).verify()).toMatchObject(prompts);
  expect(await (await receiptOf(plain)).verify()).toMatchObject({ receipt: { leftOut: ['steps'] } });
});

test('it shows no rollback and no erasure, which tell of other runs, and a test has none', async () => {
  await admin.forkRevision({ agent, config: { instructions: 'SECRET too' }, activate: true });
  await admin.rollBack({ agent, reason: 'SECRET incident' });
  const { id: run, lease } = await admin.requestRun({ agent, claim: true, input: 'My order' });
  await admin.finishRun({ run, lease, outcome: 'completed' });
  await admin.eraseContent({ run, reason: 'SECRET request' });
  const { text, verify } = await receiptOf(run);
  expect(text).not.toMatch(/RevisionRolledBack|ContentErased/);
  expect(await verify()).toMatchObject({ receipt: { leftOut: ['input (said to be erased)'] } });
  await expect(receiptOf((await admin.requestTestRun({ agent, revision: 1 })).id)).rejects.toThrow('is a test');
});

test('on either arm of a rollout, its assignment is recomputed', async () => {
  const rollout = { phases: [{ percent: 50 }] };
  await admin.pushAgentFile({
    agent,
    config: { instructions: 'SECRET candidate' },
    description: 'SECRET note',
    rollout,
  });
  const byRevision = new Map();
  for (let each = 0; byRevision.size < 2; each++) {
    const { id: run, lease, revision } = await admin.requestRun({ agent, claim: true, conversation: `talk-${each}` });
    await admin.finishRun({ run, lease, outcome: 'completed' });
    byRevision.set(revision, run);
  }
  for (const run of byRevision.values())
    expect(await (await receiptOf(run)).verify()).toMatchObject({ assignments: { checked: 1 } });
});
