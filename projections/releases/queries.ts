import type { RollbackTarget } from '#libs/api/routes/releases/activation';
import { Provenance } from '#libs/api/routes/revisions/revisions';
import type { Note } from '#libs/configuration/note';
import { findAgent } from '#libs/domain/agents/state';
import { sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { findGuard } from '#libs/domain/releases/guard-state';
import { knownGood, leftBy } from '#libs/domain/releases/known-good';
import { findRollout } from '#libs/domain/releases/rollout-state';
import { isIntact } from '#libs/domain/revisions/intact';
import type { Revision } from '#libs/domain/revisions/state';
import { listPage, sliceOf } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { accessView } from '#projections/access/projection';
import { presentAgents } from '#projections/agents/present';
import { presentFigures } from '#projections/evaluations/present-figures';
import { evaluationsView } from '#projections/evaluations/projection';
import { tallyWithin } from '#projections/evaluations/windows';
import { agentList, commitsOfAgent, revisionsOfAgent, revisionsView } from '#projections/revisions/projection';
import { trialsView } from '#projections/trials/projection';
import { presentGuard } from './present-guard.js';
import { presentRollout, presentSeries } from './present-rollout.js';
import { reviewQuery } from './review.js';

function standingOf(state: RecordReader, revision: Revision): RollbackTarget['standing'] {
  if (revision.state === 'active') return 'active';
  if (!isIntact(state, revision)) return 'erased';
  return leftBy(state, revision) === 'rollback' ? 'rolled-back' : 'inactive';
}

export const releaseQueries = [
  ...reviewQuery,
  ...queriesOn([revisionsView, evaluationsView], {
    getGuard: ({ views }, { agent, revision }) => presentGuard(views, findGuard(views, agent, revision)),

    listRollbackTargets({ views }, { agent, ...paging }) {
      const good = knownGood(views, agent)?.number;
      const where = { agent, state: ['active', 'inactive'] };
      return listPage(views, revisionsOfAgent, { ...paging, order: 'desc' }, { where }, (revision) => ({
        revision: revision.number,
        name: sealed(revision.note, ({ name }: Note) => name),
        standing: revision.number === good ? ('known-good' as const) : standingOf(views, revision),
        figures: presentFigures(views, revision, tallyWithin(views, agent, revision.number, {})),
      }));
    },
  }),
  ...queriesOn([revisionsView, evaluationsView, accessView, trialsView], {
    getRollout: ({ views, caller }, { agent, revision }) =>
      presentRollout(views, findRollout(views, agent, revision), caller),

    getRolloutSeries: ({ views }, { agent, revision }) => ({
      points: presentSeries(views, findRollout(views, agent, revision)),
    }),
  }),
  ...queriesOn([revisionsView], {
    listStagingCopies({ views, caller }, { agent, ...paging }) {
      const where = { production: findAgent(views, agent).name, agent: caller.agents };
      return presentAgents(views, views.list(agentList, { where, ...sliceOf(paging) }), paging, caller);
    },

    listCommits({ views }, { agent, ...paging }) {
      findAgent(views, agent);
      return listPage(views, commitsOfAgent, paging, { where: { agent } }, ({ revision, provenance }) => ({
        revision,
        provenance: sealed<Provenance>(provenance),
      }));
    },
  }),
];
