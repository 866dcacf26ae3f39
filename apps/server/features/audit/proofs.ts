import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { merkleTree } from '#projections/merkle-tree/projection';
import { proofQueries } from '#projections/merkle-tree/queries';
import { query, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Witnesses } from './witnesses.js';

@Handlers()
export class ProofHandlers {
  constructor(@Inject(Witnesses) private readonly witnesses: Witnesses) {}

  readonly queries = serve('audit', proofQueries);

  readonly getCheckpoint = query(routes.getCheckpoint, {
    permission: 'audit',
    views: [merkleTree],
    answer: ({ workspace, views }, { witnessed }) =>
      witnessed ? this.witnesses.latestCosigned(workspace) : workspace.checkpoints.sign(views.position + 1),
  });

  readonly getVerifierKey = query(routes.getVerifierKey, {
    permission: 'member',
    views: [],
    answer: ({ workspace }) => `${workspace.checkpoints.signer.verifierKey}\n`,
  });
}
