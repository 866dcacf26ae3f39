import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/tools/tools';
import type { Connector } from '#libs/connectors/connector';
import { notFound } from '#libs/domain/kernel/refusal';
import { type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { acknowledge } from '#libs/domain/tools/acknowledgment';
import { type Offer, offerOf, offersIn, type ToolDefinition } from '#libs/domain/tools/catalog';
import { pageOfAll } from '#libs/projection-runner/page';
import { revisionList } from '#projections/revision-list/projection';
import { command, type Endpoint, query } from '../../platform/bus/endpoint.js';
import type { Deployment } from '../../platform/workspaces/workspaces.js';
import { presentAgent } from '../agents/present.js';
import { updateCatalog } from './catalog.js';
import { mistakeIn } from './stray-names.js';

export function presentTools({ connector, tools, definitions }: Offer): SealableFields<api.Tool>[] {
  return tools.map(({ name, effect }, index) => ({
    name: `${connector}.${name}`,
    connector,
    effect,
    description: sealed(definitions, (all: ToolDefinition[]) => all[index]?.description),
    inputSchema: sealed(definitions, (all: ToolDefinition[]) => all[index]?.inputSchema),
  }));
}

function presentConnector(state: RecordReader, { parts, home }: Deployment, connector: Connector): api.Connector {
  const { connectors } = parts;
  const { problem } = connectors.contactWith(connector);
  return {
    name: connector.name,
    tools: offerOf(state, connector.name)?.tools.length ?? 0,
    memberCredentials: connector.settings.memberCredential !== undefined,
    problem: problem === undefined ? (mistakeIn(home.writer.state, connectors, connector) ?? null) : `It ${problem}.`,
  };
}

export const catalogEndpoints: Endpoint[] = [
  query(routes.listTools, {
    permission: 'readAgents',
    views: [revisionList],
    answer({ views }, { connector, ...paging }) {
      const offers = offersIn(views).filter((offer) => connector === undefined || offer.connector === connector);
      return pageOfAll(offers.flatMap(presentTools), paging);
    },
  }),
  query(routes.listConnectors, {
    permission: 'readAgents',
    views: [revisionList],
    answer({ views, workspace, deployment }, paging) {
      const { connectors } = deployment.parts;
      const items = connectors.serving(workspace.name).map((each) => presentConnector(views, deployment, each));
      return pageOfAll(items, paging);
    },
  }),
  command(routes.refreshConnector, {
    permission: 'operate',
    async prepare({ deployment, workspace }, { connector: name }) {
      const { connectors } = deployment.parts;
      const connector = connectors.find(workspace.name, name);
      if (!connector) throw notFound(`connector "${name}"`);
      await connectors.refresh(connector);
      return { workspace, deployment, connector };
    },
    *decide(context, _input, { workspace, deployment, connector }) {
      yield* updateCatalog(context, workspace, deployment);
      return presentConnector(context.state, deployment, connector);
    },
    answer: (_context, _input, connector) => connector,
  }),
  command(routes.acknowledgeTools, {
    permission: 'operate',
    decide: (context, { agent, tools }) => acknowledge(context, agent, tools),
    answer: ({ state, caller }, { agent }) => presentAgent(state, agent, caller),
  }),
];
