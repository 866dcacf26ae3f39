import type Database from 'better-sqlite3';
import type { Connections, Entity, Projection, View } from '#libs/projection-runner/projection';
import { Frontier } from '#libs/proofs/frontier';
import { HASH_BYTES, leafHash } from '#libs/proofs/hashes';
import type { NodeAt } from '#libs/proofs/tree';
import { RowInserter } from '#libs/sqlite/rows';

/** A position's row holds its leaf hash and then each subtree that it completes, so rows are only ever appended. */
const nodes: Entity = {
  name: 'nodes',
  tableName: 'nodes',
  columns: { position: { type: 'integer', primary: true }, hashes: { type: 'blob' } },
};

function nodesIn(db: Database.Database): NodeAt {
  const select = db.prepare<[number], Buffer>('SELECT hashes FROM nodes WHERE position = ?').pluck();
  return (level, index) => {
    const hashes = select.get((index + 1) * 2 ** level - 1);
    if (!hashes) throw new Error(`The Merkle tree has no node ${index} at level ${level}`);
    return hashes.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
  };
}

function open({ writing, reading }: Connections): View<NodeAt> {
  const inserter = new RowInserter<unknown[]>(writing, 'nodes', ['position', 'hashes']);
  let frontier: Frontier | undefined;
  return {
    apply(batch) {
      const rows = batch.map(({ event, text }) => {
        frontier ??= Frontier.restore(event.position, nodesIn(writing));
        const leaf = leafHash(text);
        const hashes = [leaf];
        frontier.append(leaf, (_level, _index, hash) => hashes.push(hash));
        return [event.position, Buffer.concat(hashes)];
      });
      inserter.insert(rows);
    },
    reader: nodesIn(reading),
  };
}

/** The RFC 6962 tree over the log's entries. */
export const merkleTree: Projection<NodeAt> = {
  name: 'merkle-tree',
  version: 1,
  entities: [nodes],
  follows: () => true,
  open,
};
