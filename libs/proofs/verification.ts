import { HASH_BYTES, nodeHash } from './hashes.js';
import { consistencyPath, hasLeaf, inclusionPath } from './shape.js';

export interface TreeHead {
  size: number;
  root: Buffer;
}

function areHashes(hashes: readonly Buffer[]): boolean {
  return hashes.every((hash) => hash.length === HASH_BYTES);
}

/** Whether the proof shows this leaf at this index of the tree. Malformed input is false, never an error. */
export function verifyInclusion(leafHash: Buffer, index: number, tree: TreeHead, proof: readonly Buffer[]): boolean {
  if (!hasLeaf(index, tree.size) || !areHashes([leafHash, ...proof])) return false;
  const siblings = inclusionPath(index, tree.size);
  if (proof.length !== siblings.length) return false;
  return proof
    .reduce(
      (hash, other, at) => (siblings[at]!.side === 'left' ? nodeHash(other, hash) : nodeHash(hash, other)),
      leafHash,
    )
    .equals(tree.root);
}

/** Whether the proof shows that `later` begins with `earlier`. An empty `earlier` proves nothing, and is false. */
export function verifyConsistency(earlier: TreeHead, later: TreeHead, proof: readonly Buffer[]): boolean {
  if (!hasLeaf(earlier.size - 1, later.size)) return false;
  if (earlier.size === later.size) return proof.length === 0 && earlier.root.equals(later.root);

  const { node, siblings } = consistencyPath(earlier.size, later.size);
  const hashes = node.start === 0 ? [earlier.root, ...proof] : proof;
  if (hashes.length !== siblings.length + 1 || !areHashes(hashes)) return false;

  let earlierRoot = hashes[0]!;
  let laterRoot = earlierRoot;
  for (const [at, { side }] of siblings.entries()) {
    const other = hashes[at + 1]!;
    // What lies to the right of the path was appended since, and is no part of the earlier tree.
    if (side === 'left') earlierRoot = nodeHash(other, earlierRoot);
    laterRoot = side === 'left' ? nodeHash(other, laterRoot) : nodeHash(laterRoot, other);
  }
  return earlierRoot.equals(earlier.root) && laterRoot.equals(later.root);
}
