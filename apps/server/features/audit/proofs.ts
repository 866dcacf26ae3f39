import { routes } from '#libs/api/routes';
import { merkleTree } from '#projections/merkle-tree/projection';
import { proofQueries } from '#projections/merkle-tree/queries';
import { query, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

@Handlers()
export class ProofHandlers {
  readonly queries = serve('audit', proofQueries);

  readonly getCheckpoint = query(routes.getCheckpoint, {
    permission: 'audit',
    views: [merkleTree],
    answer: ({ workspace, views }) => workspace.checkpoints.sign(views.position + 1),
  });

  readonly getVerifierKey = query(routes.getVerifierKey, {
    permission: 'member',
    views: [],
    answer: ({ workspace }) => `${workspace.checkpoints.signer.verifierKey}\n`,
  });
}
