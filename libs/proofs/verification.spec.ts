import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { describeWithSharedData, sharedData } from '../../test/support/shared-data.js';
import { verifyConsistency, verifyInclusion } from './verification.js';

const bytes = (base64: string) => Buffer.from(base64, 'base64');
const head = (size: number, root: string) => ({ size, root: bytes(root) });

function vectors(file: string) {
  const lines = readFileSync(sharedData('merkle-vectors', file), 'utf8').trim().split('\n');
  expect(lines).toHaveLength(98);
  return lines.map((line) => JSON.parse(line)).map((each) => ({ ...each, hashes: (each.proof ?? []).map(bytes) }));
}

describeWithSharedData('the RFC 6962 vectors of transparency-dev/merkle', () => {
  test('every inclusion case is accepted or rejected as marked', () => {
    const misjudged = vectors('inclusion.jsonl').filter(
      ({ leafHash, leafIdx, treeSize, root, hashes, wantErr }) =>
        verifyInclusion(bytes(leafHash), leafIdx, head(treeSize, root), hashes) === wantErr,
    );
    expect(misjudged).toEqual([]);
  });

  test('every consistency case is accepted or rejected as marked', () => {
    const misjudged = vectors('consistency.jsonl').filter(
      ({ size1, root1, size2, root2, hashes, wantErr }) =>
        verifyConsistency(head(size1, root1), head(size2, root2), hashes) === wantErr,
    );
    expect(misjudged).toEqual([]);
  });
});
