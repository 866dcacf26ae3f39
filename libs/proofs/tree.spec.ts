import { createHash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Frontier } from './frontier.js';
import { leafHash, nodeHash } from './hashes.js';
import { consistencyProof, inclusionProof, rootAt } from './tree.js';
import { verifyConsistency, verifyInclusion } from './verification.js';

// RFC 6962, section 2.1, as it is written there, sharing no code with the library.
const sha256 = (...parts: Buffer[]) => createHash('sha256').update(Buffer.concat(parts)).digest();
const splitOf = (entries: string[]) => 2 ** ((entries.length - 1).toString(2).length - 1);

function naiveRoot(entries: string[]): Buffer {
  if (entries.length === 0) return sha256();
  if (entries.length === 1) return sha256(Buffer.of(0), Buffer.from(entries[0]));
  const k = splitOf(entries);
  return sha256(Buffer.of(1), naiveRoot(entries.slice(0, k)), naiveRoot(entries.slice(k)));
}

function naivePath(m: number, entries: string[]): Buffer[] {
  if (entries.length === 1) return [];
  const k = splitOf(entries);
  const [left, right] = [entries.slice(0, k), entries.slice(k)];
  return m < k ? [...naivePath(m, left), naiveRoot(right)] : [...naivePath(m - k, right), naiveRoot(left)];
}

function naiveSubproof(m: number, entries: string[], whole = true): Buffer[] {
  if (m === entries.length) return whole ? [] : [naiveRoot(entries)];
  const k = splitOf(entries);
  const [left, right] = [entries.slice(0, k), entries.slice(k)];
  return m <= k
    ? [...naiveSubproof(m, left, whole), naiveRoot(right)]
    : [...naiveSubproof(m - k, right, false), naiveRoot(left)];
}

function stored(entries: string[]) {
  const nodes = new Map<string, Buffer>();
  const frontier = new Frontier();
  for (const [position, entry] of entries.entries()) {
    nodes.set(`0/${position}`, leafHash(entry));
    frontier.append(leafHash(entry), (level, index, hash) => nodes.set(`${level}/${index}`, hash));
  }
  return { nodes, frontier, nodeAt: (level: number, index: number) => nodes.get(`${level}/${index}`)! };
}

const hex = (hashes: Buffer[]) => hashes.map((hash) => hash.toString('hex'));
const numbered = (count: number) => Array.from({ length: count }, (_, position) => `entry ${position} é`);
const runs = { seed: 6962, numRuns: 100 };

/** A log, a size that it once had, and a leaf within that size. */
const moments = fc.tuple(fc.integer({ min: 1, max: 140 }), fc.nat(), fc.nat()).map(([length, a, b]) => {
  const size = 1 + (a % length);
  const log = numbered(length);
  return { log, entries: log.slice(0, size), size, index: b % size };
});

describe('against the recursive definition', () => {
  test('the frontier has the root at every size', () => {
    const entries = numbered(70);
    const frontier = new Frontier();
    for (const [size, entry] of entries.entries()) {
      expect([frontier.size, ...hex([frontier.root()])]).toEqual([size, ...hex([naiveRoot(entries.slice(0, size))])]);
      frontier.append(leafHash(entry));
    }
  });

  test('the frontier reports every complete inner node, and no other', () => {
    const entries = numbered(37);
    const { nodes } = stored(entries);
    expect(nodes.size).toBe(37 + 18 + 9 + 4 + 2 + 1);
    for (const [address, hash] of nodes) {
      const [level, index] = address.split('/').map(Number);
      expect(hash.equals(naiveRoot(entries.slice(index * 2 ** level, (index + 1) * 2 ** level)))).toBe(true);
    }
  });

  test('roots and proofs of any earlier size match, and verify', () =>
    fc.assert(
      fc.property(moments, ({ log, entries, size, index }) => {
        const { nodeAt } = stored(log);
        const tree = { size, root: naiveRoot(entries) };
        const earlier = { size: index + 1, root: naiveRoot(entries.slice(0, index + 1)) };
        const inclusion = inclusionProof(index, size, nodeAt);
        const consistency = consistencyProof(earlier.size, size, nodeAt);
        expect(rootAt(size, nodeAt).equals(tree.root)).toBe(true);
        expect(hex(inclusion)).toEqual(hex(naivePath(index, entries)));
        expect(hex(consistency)).toEqual(hex(naiveSubproof(earlier.size, entries)));
        expect(verifyInclusion(leafHash(entries[index]), index, tree, inclusion)).toBe(true);
        expect(verifyConsistency(earlier, tree, consistency)).toBe(true);
      }),
      runs,
    ));

  test('a restored frontier goes on as if it had never stopped', () =>
    fc.assert(
      fc.property(moments, ({ log, index }) => {
        const frontier = Frontier.restore(index, stored(log.slice(0, index)).nodeAt);
        for (const entry of log.slice(index)) frontier.append(leafHash(entry));
        expect(frontier.root().equals(naiveRoot(log))).toBe(true);
      }),
      runs,
    ));

  test('a rewritten entry is neither included nor consistent with the tree before', () =>
    fc.assert(
      fc.property(moments, ({ log, entries, size, index }) => {
        const { nodeAt, frontier } = stored(log.with(index, 'rewritten'));
        const later = { size: log.length, root: frontier.root() };
        const earlier = { size, root: naiveRoot(entries) };
        const inclusion = inclusionProof(index, later.size, nodeAt);
        expect(verifyInclusion(leafHash(log[index]), index, later, inclusion)).toBe(false);
        expect(verifyConsistency(earlier, later, consistencyProof(size, later.size, nodeAt))).toBe(false);
      }),
      runs,
    ));
});

test('text and its UTF-8 bytes are the same leaf', () => {
  expect(leafHash('\0é😀').equals(leafHash(Buffer.from('\0é😀')))).toBe(true);
});

test('a failure to store a node leaves the frontier as it was', () => {
  const entries = numbered(4);
  const { frontier } = stored(entries.slice(0, 3));
  const failAtTheTop = (level: number) => {
    if (level === 2) throw new Error('disk full');
  };
  expect(() => frontier.append(leafHash(entries[3]), failAtTheTop)).toThrow('disk full');
  frontier.append(leafHash(entries[3]));
  expect(frontier.root().equals(naiveRoot(entries))).toBe(true);
});

test.each([2 ** 32 + 5, Number.MAX_SAFE_INTEGER])('a tree of %d leaves is proved from few reads', (size) => {
  // All leaves are equal, so all nodes of a level are.
  const levels = [leafHash('same')];
  while (levels.length < 53) levels.push(nodeHash(levels.at(-1)!, levels.at(-1)!));
  let reads = 0;
  const nodeAt = (level: number, index: number) => {
    reads++;
    expect(Number.isInteger(index) && (index + 1) * 2 ** level <= size).toBe(true);
    return levels[level];
  };
  const headAt = (leaves: number) => ({ size: leaves, root: rootAt(leaves, nodeAt) });
  const index = 2 ** 31 + 3;
  const inclusion = inclusionProof(index, size, nodeAt);
  expect(reads).toBeLessThanOrEqual(2 * 53);
  expect(verifyInclusion(levels[0], index, headAt(size), inclusion)).toBe(true);
  expect(verifyConsistency(headAt(index), headAt(size), consistencyProof(index, size, nodeAt))).toBe(true);

  const frontier = Frontier.restore(size - 1, nodeAt);
  frontier.append(levels[0]);
  expect(frontier.root().equals(headAt(size).root)).toBe(true);
});

test.each([-1, 1.5, NaN, Infinity, 2 ** 53])('%d is refused as a size or an index', (bad) => {
  const { nodeAt } = stored(numbered(4));
  expect(() => rootAt(bad, nodeAt)).toThrow(RangeError);
  expect(() => inclusionProof(bad, 4, nodeAt)).toThrow(RangeError);
  expect(() => inclusionProof(0, bad, nodeAt)).toThrow(RangeError);
  expect(() => consistencyProof(bad, 4, nodeAt)).toThrow(RangeError);
  expect(() => consistencyProof(1, bad, nodeAt)).toThrow(RangeError);
});

test('there is no proof past the end, or from the empty tree', () => {
  const { nodeAt } = stored(numbered(4));
  expect(() => inclusionProof(4, 4, nodeAt)).toThrow('A tree of 4 leaves has no leaf 4.');
  expect(() => consistencyProof(5, 4, nodeAt)).toThrow('1 ≤ from ≤ to');
  expect(() => consistencyProof(0, 4, nodeAt)).toThrow('1 ≤ from ≤ to');
});
