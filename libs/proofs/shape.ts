// The geometry of an RFC 6962 tree. Sizes pass 2³², where JavaScript's bit operators wrap, so none is used.

/** The leaves from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A complete subtree: the 2^level leaves from index · 2^level on. Level 0 is a leaf. */
export interface NodeAddress {
  level: number;
  index: number;
}

/** A node beside the path from the root, and the side of the path that it is on. */
export interface Sibling extends Span {
  side: 'left' | 'right';
}

export function isTreeSize(size: number): boolean {
  return Number.isSafeInteger(size) && size >= 0;
}

export function hasLeaf(index: number, size: number): boolean {
  return isTreeSize(index) && isTreeSize(size) && index < size;
}

/** The level of the largest complete subtree that so many leaves can fill. */
function levelWithin(leaves: number): number {
  let level = 0;
  for (let width = 2; width <= leaves; width *= 2) level++;
  return level;
}

/** The complete subtrees that make up a node of the tree, from left to right. */
export function completeSubtrees({ start, end }: Span): NodeAddress[] {
  const subtrees: NodeAddress[] = [];
  while (start < end) {
    const level = levelWithin(end - start);
    subtrees.push({ level, index: start / 2 ** level });
    start += 2 ** level;
  }
  return subtrees;
}

/** Walks from the root towards a leaf until it has `arrived`. The siblings come lowest first, as in a proof. */
function descend(leaf: number, size: number, arrived: (node: Span) => boolean): { node: Span; siblings: Sibling[] } {
  const siblings: Sibling[] = [];
  let node = { start: 0, end: size };
  while (!arrived(node)) {
    const { start, end } = node;
    const split = start + 2 ** levelWithin(end - start - 1);
    siblings.push(leaf < split ? { start: split, end, side: 'right' } : { start, end: split, side: 'left' });
    node = leaf < split ? { start, end: split } : { start: split, end };
  }
  return { node, siblings: siblings.reverse() };
}

export function inclusionPath(index: number, size: number): Sibling[] {
  return descend(index, size, ({ start, end }) => end - start === 1).siblings;
}

/** The highest node of the later tree that ends where the earlier tree does, and the way up from it. */
export function consistencyPath(from: number, to: number): { node: Span; siblings: Sibling[] } {
  return descend(from - 1, to, ({ end }) => end === from);
}
