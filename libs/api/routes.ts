import { accessRoutes } from './routes/access.js';
import { activationRoutes } from './routes/activation.js';
import { agentRoutes } from './routes/agents.js';
import { alertRoutes } from './routes/alerts.js';
import { auditRoutes } from './routes/audit.js';
import { callRoutes } from './routes/calls.js';
import { evaluationRoutes } from './routes/evaluations.js';
import { eventRoutes } from './routes/events.js';
import { fileRoutes } from './routes/files.js';
import { gitRoutes } from './routes/from-git.js';
import { guardRoutes } from './routes/guards.js';
import { postmortemRoutes } from './routes/postmortem.js';
import { proposalRoutes } from './routes/proposals.js';
import { queueRoutes } from './routes/queues.js';
import { revisionRoutes } from './routes/revisions.js';
import { runRoutes } from './routes/runs.js';
import { scheduleRoutes } from './routes/schedules.js';
import { stagingRoutes } from './routes/staging.js';
import { toolRoutes } from './routes/tools.js';
import { triggerRoutes } from './routes/triggers.js';

/** The public surface. Validation, the OpenAPI document and the typed client all come from here. */
export const routeGroups = {
  Agents: agentRoutes,
  Revisions: revisionRoutes,
  Activation: activationRoutes,
  'Push and import': gitRoutes,
  Files: fileRoutes,
  Staging: stagingRoutes,
  Tools: toolRoutes,
  Runs: runRoutes,
  'Calls and approvals': callRoutes,
  Schedules: scheduleRoutes,
  Triggers: triggerRoutes,
  Queues: queueRoutes,
  Alerts: alertRoutes,
  Evaluations: evaluationRoutes,
  Guards: guardRoutes,
  Proposals: proposalRoutes,
  Events: eventRoutes,
  Audit: auditRoutes,
  Postmortems: postmortemRoutes,
  Access: accessRoutes,
};

type Intersection<Union> = (Union extends unknown ? (part: Union) => void : never) extends (whole: infer Whole) => void
  ? Whole
  : never;

export type Routes = Intersection<(typeof routeGroups)[keyof typeof routeGroups]>;
export const routes = Object.assign({}, ...Object.values(routeGroups)) as Routes;
