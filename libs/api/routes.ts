import { accessRoutes } from './routes/access.js';
import { agentRoutes } from './routes/agents.js';
import { attentionRoutes } from './routes/attention.js';
import { auditRoutes } from './routes/audit/audit.js';
import { eventRoutes } from './routes/audit/events.js';
import { postmortemRoutes } from './routes/audit/postmortem.js';
import { recallRoutes } from './routes/audit/recall.js';
import { witnessRoutes } from './routes/audit/witnesses.js';
import { evaluationRoutes } from './routes/evaluations.js';
import { noticeRoutes } from './routes/notices.js';
import { peopleRoutes } from './routes/people.js';
import { proposalRoutes } from './routes/proposals.js';
import { activationRoutes } from './routes/releases/activation.js';
import { gitRoutes } from './routes/releases/from-git.js';
import { guardRoutes } from './routes/releases/guards.js';
import { releaseRoutes } from './routes/releases/release.js';
import { rolloutRoutes } from './routes/releases/rollouts.js';
import { stagingRoutes } from './routes/releases/staging.js';
import { reportRoutes } from './routes/reports.js';
import { fileRoutes } from './routes/revisions/files.js';
import { revisionRoutes } from './routes/revisions/revisions.js';
import { runRoutes } from './routes/runs.js';
import { queueRoutes } from './routes/scheduling/queues.js';
import { scheduleRoutes } from './routes/scheduling/schedules.js';
import { triggerRoutes } from './routes/scheduling/triggers.js';
import { callRoutes } from './routes/tools/calls.js';
import { toolRoutes } from './routes/tools/tools.js';
import { trialRoutes } from './routes/trials.js';

/** The public surface. Validation, the OpenAPI document and the typed client all come from here. */
export const routeGroups = {
  Agents: agentRoutes,
  Revisions: revisionRoutes,
  Activation: activationRoutes,
  Release: releaseRoutes,
  'Push and import': gitRoutes,
  Files: fileRoutes,
  Staging: stagingRoutes,
  Tools: toolRoutes,
  Runs: runRoutes,
  Reports: reportRoutes,
  'Calls and approvals': callRoutes,
  Schedules: scheduleRoutes,
  Triggers: triggerRoutes,
  Queues: queueRoutes,
  Notices: noticeRoutes,
  Attention: attentionRoutes,
  Evaluations: evaluationRoutes,
  Trials: trialRoutes,
  Rollouts: rolloutRoutes,
  Guards: guardRoutes,
  Proposals: proposalRoutes,
  Events: eventRoutes,
  Audit: auditRoutes,
  Witnesses: witnessRoutes,
  Postmortems: postmortemRoutes,
  Recall: recallRoutes,
  Access: { ...accessRoutes, ...peopleRoutes },
};

type Intersection<Union> = (Union extends unknown ? (part: Union) => void : never) extends (whole: infer Whole) => void
  ? Whole
  : never;

export type Routes = Intersection<(typeof routeGroups)[keyof typeof routeGroups]>;
export const routes = Object.assign({}, ...Object.values(routeGroups)) as Routes;
