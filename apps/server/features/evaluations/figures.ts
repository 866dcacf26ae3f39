import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/evaluations';
import { inReach } from '#libs/domain/access/caller';
import type { Mode } from '#libs/domain/agents/settings';
import { findAgent } from '#libs/domain/agents/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { RecordReader } from '#libs/domain/kernel/state';
import { activeRevision, findRevision, findVersion, type Revision } from '#libs/domain/revisions/state';
import { listPage } from '#libs/projection-runner/page';
import { figuresOf, presentFigures } from '#projections/evaluations/present-figures';
import { presentCriteria } from '#projections/evaluations/present-run';
import { evaluationsView } from '#projections/evaluations/projection';
import { tallyWithin } from '#projections/evaluations/windows';
import { agentList, revisionsOfAgent, revisionsView } from '#projections/revisions/projection';
import type { Window } from '#projections/timeline/window';
import { query, type QueryDefinition } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

export const readsFigures: Pick<QueryDefinition, 'permission' | 'views'> = {
  permission: 'readAgents',
  views: [revisionsView, evaluationsView],
};

export function requireOrdered({ since, until }: Window): void {
  if (since === undefined || until === undefined || since <= until) return;
  throw new Refusal('invalid', `since (${since}) is later than until (${until}). Swap them.`);
}

export function figuresWithin(
  state: RecordReader,
  revision: Revision,
  window: Window & { mode?: Mode },
): api.RevisionFigures {
  return presentFigures(state, revision, tallyWithin(state, revision.agent, revision.number, window));
}

@Handlers()
export class FigureHandlers {
  readonly getEvaluations = query(routes.getEvaluations, {
    ...readsFigures,
    answer({ views }, { agent, revision: number, ...window }) {
      requireOrdered(window);
      const revision = findRevision(views, agent, number);
      const tally = tallyWithin(views, agent, number, window);
      const criteria = presentCriteria(findVersion(views, revision)).map((criterion) => ({
        ...criterion,
        ...figuresOf({ trials: tally.evaluated ?? 0, hits: tally[`missed:${criterion.id}`] ?? 0 }),
      }));
      return { ...presentFigures(views, revision, tally), criteria };
    },
  });

  readonly listEvaluations = query(routes.listEvaluations, {
    ...readsFigures,
    answer({ views }, { agent, ...rest }) {
      requireOrdered(rest);
      const where = { agent: findAgent(views, agent).name, state: ['active', 'inactive'] };
      return listPage(views, revisionsOfAgent, rest, { where }, (revision) => figuresWithin(views, revision, rest));
    },
  });

  readonly listActiveEvaluations = query(routes.listActiveEvaluations, {
    ...readsFigures,
    answer({ views, caller }, input) {
      requireOrdered(input);
      return listPage(views, agentList, input, { where: { agent: inReach(caller, undefined) } }, ({ name }) =>
        figuresWithin(views, activeRevision(views, name), input),
      );
    },
  });
}
