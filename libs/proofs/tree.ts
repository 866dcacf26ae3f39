import { emptyRoot, nodeHash } from './hashes.js';
import { completeSubtrees, consistencyPath, hasLeaf, inclusionPath, isTreeSize, type Span } from './shape.js';

/** Reads the stored hash of a complete subtree: the 2^level leaves from index · 2^level on. Level 0 is a leaf hash. */
export type NodeAt = (level: number, index: number) => Buffer;

/** The root above a row of complete subtrees, given from left to right. */
export function joinSubtrees(hashes: readonly Buffer[]): Buffer {
  return hashes.length === 0 ? emptyRoot() : hashes.reduceRight((right, left) => nodeHash(left, right));
}

function readSubtrees(span: Span, nodeAt: NodeAt): Buffer[] {
  return completeSubtrees(span).map(({ level, index }) => nodeAt(level, index));
}

/** The complete subtrees that make up the tree of the first `size` leaves, from left to right. */
export function subtreesAt(size: number, nodeAt: NodeAt): Buffer[] {
  if (!isTreeSize(size)) throw new RangeError(`A tree cannot have ${size} leaves.`);
  return readSubtrees({ start: 0, end: size }, nodeAt);
}

export function rootAt(size: number, nodeAt: NodeAt): Buffer {
  return joinSubtrees(subtreesAt(size, nodeAt));
}

/** Proves that leaf `index` is in the tree of the first `size` leaves. */
export function inclusionProof(index: number, size: number, nodeAt: NodeAt): Buffer[] {
  if (!hasLeaf(index, size)) throw new RangeError(`A tree of ${size} leaves has no leaf ${index}.`);
  return inclusionPath(index, size).map((span) => joinSubtrees(readSubtrees(span, nodeAt)));
}

/** Proves that the tree of `to` leaves begins with the tree of `from` leaves, for 1 ≤ from ≤ to. */
export function consistencyProof(from: number, to: number, nodeAt: NodeAt): Buffer[] {
  if (!hasLeaf(from - 1, to)) {
    throw new RangeError(`A consistency proof needs sizes with 1 ≤ from ≤ to, but they are ${from} and ${to}.`);
  }
  const { node, siblings } = consistencyPath(from, to);
  // A node that starts at 0 is the earlier root, which the verifier has.
  const spans = node.start === 0 ? siblings : [node, ...siblings];
  return spans.map((span) => joinSubtrees(readSubtrees(span, nodeAt)));
}
