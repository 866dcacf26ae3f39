import { LIMITS } from '#libs/configuration/limits';
import { Refusal } from '#libs/domain/kernel/refusal';
import { queriesOn } from '#libs/projection-runner/query';
import { Snapshot } from '#libs/projection-runner/snapshot';
import { consistencyProof, inclusionProof } from '#libs/proofs/tree';
import { merkleTree } from './projection.js';

function requireReached({ position: head }: Snapshot, field: string, size: number): void {
  if (size <= head + 1) return;
  throw new Refusal('invalid', `${field}: ${size} is past the head of the log, which holds ${head + 1} events.`);
}

function requireLeaf(views: Snapshot, position: number, size: number): void {
  requireReached(views, 'size', size);
  if (position < size) return;
  throw new Refusal(
    'invalid',
    `position: ${position} is past the last of a tree of size ${size}, which is ${size - 1}.`,
  );
}

function presentHashes(hashes: Buffer[]): { hashes: string[] } {
  return { hashes: hashes.map((hash) => hash.toString('base64')) };
}

export const proofQueries = queriesOn([merkleTree], {
  getInclusionProof({ views }, { position, size }) {
    requireLeaf(views, position, size);
    return presentHashes(inclusionProof(position, size, views.reader(merkleTree)));
  },

  getLeafHashes({ views }, { position, size }) {
    requireLeaf(views, position, size);
    const nodeAt = views.reader(merkleTree);
    const length = Math.min(size - position, LIMITS.pageItems);
    return presentHashes(Array.from({ length }, (_, offset) => nodeAt(0, position + offset)));
  },

  getConsistencyProof({ views }, { from, to }) {
    requireReached(views, 'to', to);
    if (from > to) throw new Refusal('invalid', `from: ${from} is larger than to, which is ${to}. Swap them.`);
    return presentHashes(consistencyProof(from, to, views.reader(merkleTree)));
  },
});
