import { findAgent } from '#libs/domain/agents/state';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { NO_RUNS, recallTotals } from '#projections/runs/recall';
import { evaluationsView } from './projection.js';
import { withdrawals } from './stints.js';

export const aftermathQuery = queriesOn([revisionsView, runsView, evaluationsView], {
  getAftermath({ views }, { agent }) {
    const revision = views.get(withdrawals, [findAgent(views, agent).name]);
    if (revision === undefined) return { withdrawn: null };
    return { withdrawn: { revision, totals: views.get(recallTotals, [agent, revision]) ?? NO_RUNS } };
  },
});
