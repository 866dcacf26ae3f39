import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { EventType } from '#libs/domain/kernel/event';
import { proposedRevisionFold } from '#libs/domain/proposals/fold';
import { deployedRevisionFold } from '#libs/domain/releases/staging-state';
import { revisionFold } from '#libs/domain/revisions/fold';
import { Keys } from '#libs/keys/keys';
import { signerFromSeed } from '#libs/proofs/note-keys';
import { Fault } from '#libs/verify/fault';
import { hasRule } from '#libs/verify/rules';
import { SeenIds } from '#libs/verify/seen-ids';
import { TestServer } from '../support/server.js';
import { asLines, type Copy, copyOf, faultOf, signed, verify } from './forgery.js';

const DEPLOYMENT_KEY = 'a key for tests, of 32 characters or more';
const server = new TestServer({ key: DEPLOYMENT_KEY });
const agent = 'invoices';
let earlier: Copy;
let real: Copy;

/** The position of the last event of a type. */
const last = (type: EventType) => real.events.findLastIndex(({ entry }) => entry.type === type);
const located = (position: number | undefined, words: string) => ({
  position,
  message: expect.stringContaining(words),
});

function changed(change: (events: LoggedEvent[]) => unknown): Copy {
  const events = JSON.parse(JSON.stringify(real.events));
  change(events);
  return { ...real, events };
}

beforeAll(async () => {
  await server.create();
  const { admin } = server;
  const reviewer = await server.member('ops-1', 'operator');
  await admin.createAgent({
    name: agent,
    config: { instructions: 'Pay. é😀\u2028\0', extra: { rate: 1e-7, 10: 1, 9: 2 } },
  });
  const pasted = await admin.requestRun({ agent, input: 'a secret' });
  await admin.interruptRun({ run: pasted.id });
  await admin.eraseContent({ run: pasted.id, reason: 'A secret' });
  await admin.uploadFile({ content: Buffer.from('A file') });
  earlier = await copyOf(server);

  await admin.changePolicy({ requireReview: true });
  await admin.createStagingCopy({ agent, name: 'staging' });
  const staged = await admin.forkRevision({ agent: 'staging', config: { instructions: 'Pay twice.' }, activate: true });
  await reviewer.approveRevision({ agent: 'staging', revision: 2, hash: staged.hash });
  await admin.deployStagingCopy({ agent: 'staging' });
  const { number: revision, hash } = await admin.forkRevision({ agent, config: { instructions: 'Pay once.' } });
  await reviewer.approveRevision({ agent, revision, hash });
  await admin.promoteAgent({ agent, revision });
  const { id: run, lease } = await admin.requestRun({ agent, input: { invoice: 7 }, claim: true });
  await admin.finishRun({ run, lease: lease!, outcome: 'completed', output: 'paid' });
  await admin.rollBack({ agent });
  real = await copyOf(server);
});
afterAll(() => server.destroy());

test('an export verifies, with its erasure and against an earlier checkpoint', async () => {
  expect(await verify(real, { since: Buffer.from(earlier.checkpoint) })).toMatchObject({
    events: real.events.length,
    since: earlier.events.length,
    erased: 1,
    withheld: 0,
  });
  await verify(signed(real.events));
});

test('so does one that another program saved', async () => {
  const respelt = real.events.map(({ entry, content }) =>
    JSON.stringify({ content, entry }, null, 1).replaceAll('\n', ''),
  );
  const text = `\ufeff${respelt.join('\r\n').replace('é', '\\u00e9').replace(' 1e-7', ' 0.10E-06')}\r\n\r\n`;
  expect((await verify(real, {}, text)).events).toBe(real.events.length);
});

describe('tampering without the key', () => {
  test('a dropped, swapped, repeated or added event, and a cut tail, are located', async () => {
    const size = real.events.length;
    const forged = { ...real.events[size - 1], entry: { ...real.events[size - 1].entry, position: size } };
    expect(await faultOf(verify(changed((all) => all.splice(6, 1))))).toEqual(located(6, 'dropped'));
    expect(await faultOf(verify(changed((all) => all.splice(6, 2, all[7], all[6]))))).toEqual(located(6, 'moved'));
    expect(await faultOf(verify(changed((all) => all.splice(6, 0, all[5]))))).toEqual(located(6, 'added'));
    expect(await faultOf(verify(changed((all) => all.push(forged))))).toEqual(located(size, 'added'));
    expect(await faultOf(verify(changed((all) => all.splice(-2))))).toEqual(located(size - 2, 'cut'));
    expect(await faultOf(verify(real, {}, asLines(real.events).slice(0, -9)))).toEqual(
      located(size - 1, 'not valid JSON'),
    );
  });

  test('a changed entry is caught by the root, and an earlier checkpoint narrows it down', async () => {
    const copy = changed((all) => (all[last('RevisionRolledBack')].entry.actor = 'ops-1'));
    expect(await faultOf(verify(copy))).toEqual(located(undefined, "checkpoint's root"));
    expect(await faultOf(verify(copy, { since: Buffer.from(earlier.checkpoint) }))).toEqual(
      located(undefined, `positions ${earlier.events.length} to`),
    );
  });

  test('the leaf hashes locate any changed entry, and are believed only if they give the signed root', async () => {
    const size = real.events.length;
    const { hashes: leafHashes } = await server.admin.getLeafHashes({ position: 0, size });
    for (let at = 0; at < size; at++) {
      const copy = changed((all) => (all[at].entry.actor = 'ops-2'));
      expect(await faultOf(verify({ ...copy, leafHashes }))).toEqual(located(at, 'entry was changed'));
    }
    // Here it is a later event that seems to break a rule.
    const selfApproved = changed((all) => (all[last('RevisionSaved')].entry.actor = 'ops-1'));
    expect((await faultOf(verify(selfApproved))).position).toBe(last('RevisionApproved'));
    expect((await faultOf(verify({ ...selfApproved, leafHashes }))).position).toBe(last('RevisionSaved'));

    const copy = changed((all) => (all[9].entry.actor = 'ops-2'));
    for (const forged of [leafHashes.with(2, leafHashes[3]), leafHashes.slice(0, -1), ['?']]) {
      expect(await faultOf(verify({ ...copy, leafHashes: forged }))).toEqual(located(undefined, "checkpoint's root"));
      await verify({ ...real, leafHashes: forged });
    }
  });

  test('content that is changed, added or silently removed is located', async () => {
    const at = last('RunFinished');
    const removed = changed((all) => delete all[at].content.output);
    expect(await faultOf(verify(changed((all) => (all[at].content.output.value = 'no'))))).toEqual(located(at, 'seal'));
    expect(await faultOf(verify(changed((all) => (all[at].content.note = all[at].content.output))))).toEqual(
      located(at, 'does not name'),
    );
    expect(await faultOf(verify(removed))).toEqual(located(at, 'no erasure'));
    // An output may hold a system prompt, and a note may not.
    const noted = last('RevisionActivated');
    const unnoted = changed((all) => delete all[noted].content.note);
    expect(await faultOf(verify(unnoted, { allowWithheld: true }))).toEqual(located(noted, 'no erasure'));
  });

  test('withheld source is excused only on request, and counted', async () => {
    const hidden = changed((all) => all.forEach(({ content }) => delete content.config && delete content.chunk0));
    expect((await faultOf(verify(hidden))).message).toContain('--allow-withheld');
    expect((await verify(hidden, { allowWithheld: true })).withheld).toBe(4);
  });

  test('JSON that readers could take in two ways is refused', async () => {
    const text = asLines(real.events);
    const respelt = (from: string, to: string) => faultOf(verify(real, {}, text.replace(from, to)));
    expect(await respelt('"actor":', '"act\\u006fr":"ops-1","actor":')).toEqual(located(0, 'same key twice'));
    expect(await respelt('"position":1,', '"position":1.00000000000000000001,')).toEqual(located(1, 'more digits'));
    expect(await respelt('"content":', '"remark":"approved","content":')).toEqual(located(0, 'remark'));
    expect(await respelt('"data":{', `"data":{"deep":${'['.repeat(1e5)}${']'.repeat(1e5)},`)).toEqual(
      located(0, 'nested'),
    );
  });

  test('another key is refused', async () => {
    expect((await faultOf(verify(signed(real.events), { key: real.key }))).message).toContain('not signed by the key');
  });

  test('no damage to a file verifies as other events, or throws anything but a fault', async () => {
    const edit = fc.record({
      at: fc.noBias(fc.nat()),
      cut: fc.nat(3),
      put: fc.oneof(
        fc.uint8Array({ maxLength: 3 }),
        fc.constantFrom(...'"\\{}[],:0-e\n').map((text) => Buffer.from(text)),
      ),
    });
    const parsed = (bytes: Buffer) =>
      bytes
        .toString()
        .trim()
        .split(/\s*\n\s*/)
        .map((line) => JSON.parse(line));
    const property = fc.asyncProperty(
      fc.constantFrom('events', 'events', 'checkpoint'),
      edit,
      async (file, { at, cut, put }) => {
        const whole = Buffer.from(file === 'events' ? asLines(real.events) : real.checkpoint);
        const start = at % whole.length;
        const bytes = Buffer.concat([whole.subarray(0, start), put, whole.subarray(start + cut)]);
        const verifying =
          file === 'events' ? verify(real, {}, bytes) : verify({ ...real, checkpoint: bytes.toString() });
        const outcome = await verifying.catch((error) => error);
        if (outcome instanceof Error || !('origin' in outcome)) expect(outcome).toBeInstanceOf(Fault);
        else expect(file === 'events' ? parsed(bytes) : bytes).toEqual(file === 'events' ? real.events : whole);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 400 });
  }, 60_000);
});

describe('tampering with the key', () => {
  const resigned = (change: (events: LoggedEvent[]) => unknown) => faultOf(verify(signed(changed(change).events)));

  test('a rewritten history passes alone, and fails against an earlier checkpoint', async () => {
    const log = real.events[0].entry.data.log as string;
    const seed = Buffer.from(new Keys(DEPLOYMENT_KEY, 'default').digest('checkpoint', log), 'hex');
    const signer = signerFromSeed(real.key.split('+')[0], seed);
    const since = Buffer.from(earlier.checkpoint);
    const rewritten = signed(changed((all) => (all[3].entry.actor = 'ops-1')).events, signer);
    await verify(rewritten, { key: real.key });
    expect((await faultOf(verify(rewritten, { key: real.key, since }))).message).toContain('History was rewritten');
    expect(await faultOf(verify(signed(real.events.slice(0, 5), signer), { since }))).toEqual(located(5, 'removed'));
  });

  test('a run that is pinned to the wrong revision, or to another hash', async () => {
    const at = last('RunStarted');
    const { hash } = real.events[last('RevisionRolledBack')].entry.data;
    expect(await resigned((all) => Object.assign(all[at].entry.data, { revision: 2, hash }))).toEqual(
      located(at, 'but 3 was active'),
    );
    expect(await resigned((all) => Object.assign(all[at].entry.data, { hash }))).toEqual(located(at, 'hash'));
  });

  test('an activation or a deploy without review, or with its own author as the reviewer', async () => {
    const at = last('RevisionApproved');
    const first = real.events.findIndex(({ entry }) => entry.type === 'RevisionApproved');
    expect(await resigned((all) => all.splice(at, 1))).toEqual(located(at, 'without the review'));
    expect(await resigned((all) => all.splice(first, 1))).toEqual(
      located(last('StagingCopyDeployed'), 'without the review'),
    );
    expect(await resigned((all) => (all[at].entry.actor = 'admin'))).toEqual(located(at, 'had saved'));
  });

  test('a save of a frozen revision, a second active one, and a live run in dry run', async () => {
    const size = real.events.length;
    expect(await resigned((all) => all.push(all[last('RevisionSaved')]))).toEqual(located(size, 'frozen'));
    const at = last('RevisionActivated');
    expect(await resigned((all) => (all[at].entry.data.previous = null))).toEqual(located(at, '2 was active'));
    expect((await resigned((all) => all.splice(last('AgentPromoted'), 1))).message).toContain('dry run');
  });

  test('a run that is started again after its end, an internal one that is live, and a false staging copy', async () => {
    const again = await resigned((all) => all.push(all[last('RunRequested')]));
    expect(again).toEqual(located(real.events.length, 'second time'));
    const internal = await resigned((all) => {
      for (const type of ['RunRequested', 'RunStarted'] as const) all[last(type)].entry.data.source = 'internal';
    });
    expect(internal).toEqual(located(last('RunStarted'), 'dry run'));
    const at = last('StagingCopyLinked');
    const other = await resigned((all) => [1, 2].map((next) => (all[at + next].entry.data.hash = 'another')));
    expect(other).toEqual(located(at + 2, 'does not begin as a copy'));
  });

  test('ids are remembered as their table grows', () => {
    const seen = new SeenIds();
    const addAll = () => new Set(Array.from({ length: 3000 }, (_, at) => seen.add(`run ${at}`)));
    expect([addAll(), addAll()]).toEqual([new Set([true]), new Set([false])]);
  });

  test('a test that could write for real, without review', async () => {
    const { content, ...requested } = real.events[last('RunRequested')];
    const entry = { ...requested.entry, subject: 'run/new', data: { ...requested.entry.data, run: 'new' } };
    const { hash } = real.events.find(({ entry }) => entry.type === 'RevisionSaved')!.entry.data;
    for (const writes of ['real', 'supervised']) {
      const data = { ...entry.data, source: 'test', test: { revision: 1, version: 1, hash, writes } };
      const fault = await resigned((all) => all.push({ entry: { ...entry, data }, content }));
      expect(fault).toEqual(located(real.events.length, 'without the review'));
    }
  });

  test('a type, version or field that the checker does not know', async () => {
    const at = last('RevisionActivated');
    expect(await resigned((all) => (all[at].entry.type = 'RevisionSwapped'))).toEqual(located(at, 'upgrade'));
    expect(await resigned((all) => (all[at].entry.version = 2))).toEqual(located(at, 'upgrade'));
    expect(await resigned((all) => (all[at].entry.data.skipReview = true))).toEqual(located(at, 'skipReview'));
    const saved = last('RevisionSaved');
    expect(await resigned((all) => (all[saved].entry.data.manifest.exempt = true))).toEqual(located(saved, 'exempt'));
  });
});

test('every type of event that changes a revision has a rule in libs/verify', () => {
  const folds = { ...revisionFold, ...proposedRevisionFold, ...deployedRevisionFold };
  expect((Object.keys(folds) as EventType[]).filter((type) => !hasRule(type))).toEqual([]);
});
