import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { canonical } from '#libs/event-log/format';
import { openCheckpoint } from '#libs/proofs/checkpoint';
import { leafHash } from '#libs/proofs/hashes';
import { parseVerifierKey } from '#libs/proofs/note-keys';
import { verifyConsistency, verifyInclusion } from '#libs/proofs/verification';
import { ON_SQLITE, refusal, useServer } from '../support/server.js';

const server = useServer(ON_SQLITE);
const create = (name: string) => server.admin.createAgent({ name, config: { instructions: 'Pay.' } });
const decoded = ({ hashes }: { hashes: string[] }) => hashes.map((hash) => Buffer.from(hash, 'base64'));
const checkpoint = async () =>
  openCheckpoint(await server.admin.getCheckpoint(), parseVerifierKey(await server.admin.getVerifierKey()));

async function copyLogs(from: string, to: string) {
  await server.stop();
  rmSync(join(server.data, to), { recursive: true, force: true });
  cpSync(join(server.data, from), join(server.data, to), { recursive: true });
}

test('every entry is proved to be in every later checkpoint, across restarts', async () => {
  const checkpoints = [await checkpoint()];
  for (const name of ['a', 'b', 'c']) {
    await create(name);
    await server.restart();
    checkpoints.push(await checkpoint());
  }
  const events = await server.events();
  const latest = checkpoints[3];
  expect(latest).toMatchObject({ size: events.length, origin: `revline/default/${events[0].entry.data.log}` });
  for (const tree of checkpoints) {
    const proof = await server.admin.getConsistencyProof({ from: tree.size, to: latest.size });
    expect(verifyConsistency(tree, latest, decoded(proof))).toBe(true);
    for (const { entry } of events.slice(0, tree.size)) {
      const path = await server.admin.getInclusionProof({ position: entry.position, size: tree.size });
      expect(verifyInclusion(leafHash(canonical(entry)), entry.position, tree, decoded(path))).toBe(true);
    }
  }
});

test('a size or position that the log does not have is named, and an operator gets no checkpoint', async () => {
  const { admin } = server;
  expect((await refusal(admin.getInclusionProof({ position: 0, size: 99 }))).detail).toContain('size: 99 is past');
  expect((await refusal(admin.getInclusionProof({ position: 2, size: 2 }))).detail).toContain('position: 2 is past');
  expect((await refusal(admin.getConsistencyProof({ from: 3, to: 2 }))).detail).toContain('from: 3');
  expect((await refusal(admin.getConsistencyProof({ from: 0, to: 2 }))).status).toBe(422);
  expect((await refusal((await server.member('ops-1', 'operator')).getCheckpoint())).status).toBe(403);
});

test('an older log is refused until its restore is on record', async () => {
  await copyLogs('logs', 'older');
  await server.start();
  await create('a');
  const { size, root } = await checkpoint();
  await copyLogs('older', 'logs');
  await expect(server.start()).rejects.toThrow(/checkpoint of 6 events .* holds only 3.*--restored/);

  await server.start({ restored: 'The disk failed' });
  await server.restart();
  expect(await server.events({ after: 2 })).toMatchObject([
    {
      entry: { type: 'LogRestored', data: { contradicts: { size, root: root.toString('base64') } } },
      content: { note: { value: { reason: 'The disk failed' } } },
    },
  ]);
});

test('so is a longer log with another history, a missing one, and a damaged memory', async () => {
  await copyLogs('logs', 'fork');
  await server.start();
  for (const name of ['a', 'b']) await create(name);
  await copyLogs('logs', 'other');
  await copyLogs('fork', 'logs');
  rmSync(join(server.data, 'journals'), { recursive: true });
  await server.start();
  await create('c');
  await checkpoint();
  await copyLogs('other', 'logs');
  await expect(server.start()).rejects.toThrow('holds other events');
  rmSync(join(server.data, 'logs'), { recursive: true });
  await expect(server.start()).rejects.toThrow('holds only 0');
  writeFileSync(join(server.data, 'checkpoints/default'), 'x');
  await expect(server.start()).rejects.toThrow('is damaged');
});
