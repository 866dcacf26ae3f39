import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const SECRET = 'sk-live-4711-hunter2';
const reason = 'A pasted key';
const leaky = { instructions: `Pay with ${SECRET}.` };
const code = async (call: Promise<unknown>) => (await refusal(call)).code;
const found = async (text = SECRET) => (await server.admin.searchContent({ text })).items;
const eraseFound = async () =>
  server.admin.eraseContent({ positions: (await found()).map(({ position }) => position), reason });
const activate = (config: { instructions: string }) => server.admin.forkRevision({ agent, config, activate: true });
const upload = (text: string) => server.admin.uploadFile({ content: Buffer.from(text) });
const start = (input?: unknown) => server.admin.requestRun({ agent, input, claim: true });

beforeEach(async () => void (await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } })));

test('erased text is in no answer and no file, now, in the past, or after a rebuild', async () => {
  const { admin } = server;
  await activate(leaky);
  const asOf = await server.head();
  await activate({ instructions: 'Pay safely.' });
  const [saved, forked] = await found();
  expect((await server.everyByte()).includes(SECRET)).toBe(true);

  const erasure = await admin.eraseContent({ positions: [saved.position], reason });
  expect(erasure).toEqual({ position: await server.head(), pieces: 1, sharedWith: [forked.position], quotedBy: [] });
  expect((await server.everyByte()).includes(SECRET)).toBe(false);
  for (const rebuilt of [false, true]) {
    if (rebuilt) {
      await server.stop();
      rmSync(join(server.data, 'views'), { recursive: true });
      await server.start();
    }
    expect((await admin.getActiveRevision({ agent, asOf })).config).toBeNull();
    expect(JSON.stringify([await server.events(), await admin.getPostmortem({ agent })])).not.toContain(SECRET);
    expect(await found()).toEqual([]);
  }
  expect(await admin.eraseContent({ positions: [saved.position], reason })).toMatchObject({ position: null });
});

test('an erased revision cannot be activated, forked as it is, or tested, and a rollback passes over it', async () => {
  const { admin } = server;
  await activate(leaky);
  await activate({ instructions: 'Pay safely.' });
  const { number: draft } = await admin.forkRevision({ agent, config: leaky });
  await eraseFound();

  for (const revision of [2, draft]) {
    expect(await code(admin.activateRevision({ agent, revision }))).toBe('content-erased');
    expect(await code(admin.forkRevision({ agent, from: revision }))).toBe('content-erased');
    expect(await code(admin.requestTestRun({ agent, revision }))).toBe('content-erased');
    expect(await code(admin.getBlame({ agent, revision }))).toBe('content-erased');
  }
  expect((await admin.getKnownGood({ agent })).number).toBe(1);
  expect((await admin.rollBack({ agent })).number).toBe(1);
});

test('text that is sent again after its erasure is kept, though its hash is the same', async () => {
  const { admin } = server;
  const { number: revision } = await admin.forkRevision({ agent, config: leaky });
  await admin.putEdits({ agent, revision, config: leaky });
  await eraseFound();
  expect((await admin.putEdits({ agent, revision, config: leaky })).config).toEqual(leaky);
  expect((await admin.pushAgentFile({ agent, config: leaky })).result).toBe('drafted');
  expect(await admin.saveRevision({ agent, revision, config: leaky, ifMatch: '2' })).toMatchObject({ config: leaky });
  expect(await admin.forkRevision({ agent, from: revision, fromVersion: 2, config: leaky })).toMatchObject({
    config: leaky,
  });
});

test('what an active revision or an open run uses cannot be erased', async () => {
  const { admin } = server;
  await activate(leaky);
  expect((await refusal(eraseFound())).detail).toContain('Revision 2 of "invoices" is active');
  const pinned = await start();
  await activate({ instructions: 'Pay safely.' });
  expect((await refusal(eraseFound())).detail).toContain(pinned.id);
  await admin.interruptRun({ run: pinned.id });
  await eraseFound();

  const first = await start(SECRET);
  await admin.recordSteps({ run: first.id, lease: first.lease!, steps: [SECRET] });
  expect(await code(admin.eraseContent({ run: first.id, pieces: ['steps'], reason }))).toBe('content-in-use');
  await admin.finishRun({ run: first.id, lease: first.lease!, outcome: 'completed', output: SECRET });
  const replay = await admin.requestRun({ agent, replayOf: first.id });
  expect((await refusal(admin.eraseContent({ run: first.id, reason }))).detail).toContain(replay.id);
  await admin.interruptRun({ run: replay.id });
  expect(await admin.eraseContent({ run: first.id, reason })).toMatchObject({ pieces: 3 });
  expect(await code(admin.requestRun({ agent, replayOf: replay.id }))).toBe('content-erased');
  expect((await server.everyByte()).includes(SECRET)).toBe(false);
});

test('neither a schedule nor a queue goes on to start runs without their input', async () => {
  const { admin } = server;
  const { id: schedule } = await admin.createSchedule({ agent, cron: '0 0 1 1 *', input: SECRET });
  expect((await refusal(eraseFound())).detail).toContain(schedule);
  await admin.removeSchedule({ agent, schedule });

  const queue = (await admin.createQueue({ name: 'inbox' })).name;
  await admin.forkRevision({ agent, config: { instructions: 'Sort.', queues: [queue] }, activate: true });
  await admin.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
  const { id } = await admin.addCase({ queue, input: SECRET });
  await admin.addCase({ queue, input: 'harmless' });
  expect(await server.appended(eraseFound)).toEqual(['CaseWithdrawn', 'ContentErased']);
  expect(await code(admin.reopenCase({ queue, case: id }))).toBe('content-erased');
  expect([await admin.claimRun(), await admin.claimRun()]).toMatchObject([{ input: 'harmless' }, null]);
});

test("a fork's note can be erased while the configuration that it shares is active", async () => {
  await server.admin.forkRevision({ agent, description: SECRET });
  const [{ position, pieces }] = await found();
  expect(await code(eraseFound())).toBe('content-in-use');
  await server.admin.eraseContent({ positions: [position], pieces, reason });
  expect(await server.admin.getRevision({ agent, revision: 2 })).toMatchObject({ description: null, config: {} });
});

test('an attached file is erased once it is out of use, and can be uploaded again', async () => {
  const { admin } = server;
  const { id: file } = await upload(SECRET);
  const config = { instructions: 'Read it.', files: [{ name: 'key.txt', file }] };
  await activate(config);
  expect(await code(eraseFound())).toBe('content-in-use');
  await activate({ instructions: 'Pay safely.' });
  await eraseFound();

  expect((await server.everyByte()).includes(btoa(SECRET))).toBe(false);
  expect(await code(admin.downloadFile({ file }))).toBe('content-erased');
  expect(await code(admin.rollBack({ agent, to: 2 }))).toBe('content-erased');
  expect(await code(admin.forkRevision({ agent, config }))).toBe('invalid-configuration');
  await upload(SECRET);
  expect(Buffer.from(await admin.downloadFile({ file })).toString()).toBe(SECRET);
  expect((await admin.rollBack({ agent, to: 2 })).state).toBe('active');
});

test('a search finds text that is escaped, or crosses the chunks of a file, and leaves no copy', async () => {
  const text = 'pä"ss\\word\n2';
  const first = (await server.head()) + 1;
  await server.admin.requestRun({ agent, input: { [text]: 1 } });
  await server.admin.requestRun({ agent, input: { arguments: JSON.stringify({ text }).replace('ä', '\\u00e4') } });
  await upload(`${'x'.repeat(256 * 1024 - 3)}${text}`);
  await upload(JSON.stringify({ text: text.normalize('NFD') }));
  await server.admin.uploadFile({ content: Buffer.from(`\ufeff${text}`, 'utf16le') });
  await server.admin.requestRun({ agent, input: 'pä"ss\\wordn2' });
  expect((await found(text)).map(({ position }) => position - first)).toEqual([0, 1, 2, 3, 4]);
  expect(await server.admin.searchContent({ text, limit: 2, cursor: String(first) })).toMatchObject({
    items: [{ pieces: ['input'] }, { pieces: ['chunk0', 'chunk1'] }],
    next: String(first + 2),
  });
  expect(await found(text.replace('\n', '\r\n'))).toHaveLength(5);
  expect((await found(agent))[0]).toMatchObject({ type: 'AgentCreated', inEntry: true, pieces: [] });

  const search = () => server.admin.searchContent({ text: SECRET }, { idempotencyKey: 'key' });
  expect(await server.appended(search)).toEqual([]);
  expect((await server.everyByte()).includes(SECRET)).toBe(false);
});

test('a wrong erasure is refused by name, and only an admin may search or erase', async () => {
  const { admin } = server;
  expect((await refusal(admin.eraseContent({ positions: [999], reason }))).detail).toContain('999 is past the head');
  expect((await refusal(admin.eraseContent({ positions: [0], reason }))).detail).toContain('no content');
  expect(await code(admin.eraseContent({ reason }))).toBe('invalid');
  expect(await code(admin.eraseContent({ positions: [4], reason: ' ' }))).toBe('invalid');
  expect(await code(admin.eraseContent({ run: 'none', reason }))).toBe('not-found');
  const auditor = await server.member('audit-1', 'auditor');
  expect(await code(auditor.eraseContent({ positions: [4], reason }))).toBe('forbidden');
  expect(await code(auditor.searchContent({ text: 'Pay' }))).toBe('forbidden');
});
