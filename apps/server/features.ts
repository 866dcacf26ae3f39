import { memberEndpoints } from './access/members.js';
import { workspaceEndpoints } from './access/workspaces.js';
import { agentEndpoints } from './agents/endpoints.js';
import { alertEndpoints } from './alerts/endpoints.js';
import { sendAlerts } from './alerts/sender.js';
import { auditEndpoints } from './audit/endpoints.js';
import type { Endpoint } from './bus/endpoint.js';
import { evaluationEndpoints, evaluationReactors } from './evaluations/feature.js';
import { eventEndpoints } from './events/endpoints.js';
import { fileEndpoints } from './files/endpoints.js';
import { callEndpoints } from './gateway/call-endpoints.js';
import { catalogEndpoints } from './gateway/catalog-endpoints.js';
import { credentialEndpoints } from './gateway/credentials.js';
import { gatewayReactors } from './gateway/reactors.js';
import { proposalEndpoints } from './proposals/feature.js';
import { reviser } from './proposals/reviser.js';
import { queueEndpoints } from './queues/endpoints.js';
import type { Reactor } from './reactors/reactor.js';
import { revisionCommands } from './revisions/commands.js';
import { gitEndpoints } from './revisions/from-git.js';
import { previewEndpoint } from './revisions/preview.js';
import { revisionQueries } from './revisions/queries.js';
import { runCommands } from './runs/commands.js';
import { runQueries } from './runs/queries.js';
import { scheduler } from './scheduler/scheduler.js';
import { scheduleEndpoints } from './schedules/endpoints.js';
import { stagingEndpoints } from './staging/endpoints.js';
import { triggerEndpoints } from './triggers/endpoints.js';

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
