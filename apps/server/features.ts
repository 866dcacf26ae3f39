import { memberEndpoints } from './features/access/members.js';
import { workspaceEndpoints } from './features/access/workspaces.js';
import { agentEndpoints } from './features/agents/agents.js';
import { auditEndpoints } from './features/audit/endpoints.js';
import { eventEndpoints } from './features/audit/events.js';
import { evaluationEndpoints, evaluationReactors } from './features/evaluations/feature.js';
import { alertEndpoints } from './features/notices/alerts.js';
import { sendAlerts } from './features/notices/sender.js';
import { proposalEndpoints } from './features/proposals/feature.js';
import { reviser } from './features/proposals/reviser.js';
import { gitEndpoints } from './features/releases/from-git.js';
import { previewEndpoint } from './features/releases/preview.js';
import { stagingEndpoints } from './features/releases/staging.js';
import { revisionCommands } from './features/revisions/commands.js';
import { fileEndpoints } from './features/revisions/files.js';
import { revisionQueries } from './features/revisions/queries.js';
import { runCommands } from './features/runs/commands.js';
import { runQueries } from './features/runs/queries.js';
import { scheduler } from './features/runs/timers.js';
import { queueEndpoints } from './features/scheduling/queues.js';
import { scheduleEndpoints } from './features/scheduling/schedules.js';
import { triggerEndpoints } from './features/scheduling/triggers.js';
import { callEndpoints } from './features/tools/calls.js';
import { gatewayReactors } from './features/tools/calls-in-flight.js';
import { catalogEndpoints } from './features/tools/connectors.js';
import { credentialEndpoints } from './features/tools/credentials.js';
import type { Endpoint } from './platform/bus/endpoint.js';
import type { Reactor } from './platform/timers/reactor.js';

export const endpoints: Endpoint[] = [
  ...workspaceEndpoints,
  ...memberEndpoints,
  ...agentEndpoints,
  ...revisionCommands,
  ...revisionQueries,
  previewEndpoint,
  ...gitEndpoints,
  ...fileEndpoints,
  ...stagingEndpoints,
  ...catalogEndpoints,
  ...credentialEndpoints,
  ...runCommands,
  ...runQueries,
  ...scheduleEndpoints,
  ...triggerEndpoints,
  ...queueEndpoints,
  ...alertEndpoints,
  ...callEndpoints,
  ...evaluationEndpoints,
  ...proposalEndpoints,
  ...eventEndpoints,
  ...auditEndpoints,
];

export const reactors: Reactor[] = [...scheduler, sendAlerts, ...gatewayReactors, ...evaluationReactors, reviser];
