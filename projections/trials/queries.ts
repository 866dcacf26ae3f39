import { inReach } from '#libs/domain/access/caller';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { presentTrial, presentTrialSummary } from './present.js';
import { trialList, trialsView } from './projection.js';

export const trialQueries = queriesOn([trialsView], {
  getTrial: ({ views, caller }, { trial }) => presentTrial(views, caller, trial),

  listTrials({ views, caller }, { agent, revision, hash, ...paging }) {
    const where = { agent: inReach(caller, agent), revision, hash };
    return listPage(views, trialList, paging, { where }, (trial) => presentTrialSummary(views, trial));
  },
});
