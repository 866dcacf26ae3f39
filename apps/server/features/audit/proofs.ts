import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { consistencyProof, inclusionProof } from '#libs/proofs/tree';
import { merkleTree } from '#projections/merkle-tree/projection';
import { query, type QueryDefinition } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

const readsTree: Omit<QueryDefinition, 'answer'> = { permission: 'audit', views: [merkleTree] };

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

@Handlers()
export class ProofHandlers {
  readonly getCheckpoint = query(routes.getCheckpoint, {
    ...readsTree,
    answer: ({ workspace, views }) => workspace.checkpoints.sign(views.position + 1),
  });

  readonly getVerifierKey = query(routes.getVerifierKey, {
    permission: 'member',
    views: [],
    answer: ({ workspace }) => `${workspace.checkpoints.signer.verifierKey}\n`,
  });

  readonly getInclusionProof = query(routes.getInclusionProof, {
    ...readsTree,
    answer({ views }, { position, size }) {
      requireLeaf(views, position, size);
      return presentHashes(inclusionProof(position, size, views.reader(merkleTree)));
    },
  });

  readonly getLeafHashes = query(routes.getLeafHashes, {
    ...readsTree,
    answer({ views }, { position, size }) {
      requireLeaf(views, position, size);
      const nodeAt = views.reader(merkleTree);
      const length = Math.min(size - position, LIMITS.pageItems);
      return presentHashes(Array.from({ length }, (_, offset) => nodeAt(0, position + offset)));
    },
  });

  readonly getConsistencyProof = query(routes.getConsistencyProof, {
    ...readsTree,
    answer({ views }, { from, to }) {
      requireReached(views, 'to', to);
      if (from > to) throw new Refusal('invalid', `from: ${from} is larger than to, which is ${to}. Swap them.`);
      return presentHashes(consistencyProof(from, to, views.reader(merkleTree)));
    },
  });
}
