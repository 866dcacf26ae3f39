import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { changeOrigin, mayChangeOrigin } from '#libs/domain/audit/origin';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { signerOf } from '../../platform/workspaces/checkpoints.js';
import { Witnesses } from './witnesses.js';
import { explain } from './witness-wording.js';

@Handlers()
export class WitnessHandlers {
  constructor(@Inject(Witnesses) private readonly witnesses: Witnesses) {}

  readonly getWitnesses = query(routes.getWitnesses, {
    permission: 'audit',
    views: [],
    answer: async ({ workspace }) => {
      const standings = await this.witnesses.of(workspace);
      const { name: origin, verifierKey } = workspace.checkpoints.signer;
      const witnesses = standings.map(({ witness: { key }, size, cosigned, problem }) => ({
        name: key.name,
        key: key.verifierKey,
        size,
        behind: workspace.tail.length - size,
        cosignedAt: cosigned?.time ?? null,
        checkpoint: cosigned?.note ?? null,
        problem: problem ? { code: problem.code, detail: explain(problem, workspace) } : null,
      }));
      return { origin, verifierKey, mayChangeOrigin: mayChangeOrigin(workspace.writer.state), witnesses };
    },
  });

  readonly changeOrigin = command(routes.changeOrigin, {
    permission: 'administer',
    decide: changeOrigin,
    answer({ state, keys }) {
      const { name: origin, verifierKey } = signerOf(state, keys);
      return { origin, verifierKey };
    },
  });
}
