import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/tools/tools';
import type { Connector } from '#libs/connectors/connector';
import { Connectors } from '#libs/connectors/connectors';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import { notFound } from '#libs/domain/kernel/refusal';
import type { RecordReader } from '#libs/domain/kernel/state';
import { acknowledge } from '#libs/domain/tools/acknowledgment';
import { offerOf } from '#libs/domain/tools/catalog';
import { pageOfAll } from '#libs/projection-runner/page';
import { presentAgent } from '#projections/agents/present';
import { revisionsView } from '#projections/revisions/projection';
import { toolQueries } from '#projections/tools/queries';
import { command, query, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Workspace } from '../../platform/workspaces/workspace.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { Catalog } from './catalog.js';
import { mistakeIn } from './stray-names.js';

@Handlers()
export class ConnectorHandlers {
  constructor(
    @Inject(Connectors) private readonly connectors: Connectors,
    @Inject(Catalog) private readonly catalog: Catalog,
    @Inject(Workspaces) private readonly workspaces: Workspaces,
  ) {}

  readonly queries = serve('readAgents', toolQueries);

  readonly listConnectors = query(routes.listConnectors, {
    permission: 'readAgents',
    views: [revisionsView],
    answer: ({ views, workspace }, paging) =>
      pageOfAll(
        this.connectors.serving(workspace.name).map((each) => this.present(views, each)),
        paging,
      ),
  });

  readonly refreshConnector = command(routes.refreshConnector, {
    permission: 'operate',
    prepare: async ({ workspace }, { connector: name }) => {
      const connector = this.connectors.find(workspace.name, name);
      if (!connector) throw notFound(`connector "${name}"`);
      await this.connectors.refresh(connector);
      return { workspace, connector };
    },
    decide: (context, _input, { workspace, connector }) => this.refresh(context, workspace, connector),
    answer: (_context, _input, connector) => connector,
  });

  readonly acknowledgeTools = command(routes.acknowledgeTools, {
    permission: 'operate',
    decide: (context, { agent, tools }) => acknowledge(context, agent, tools),
    answer: ({ state, caller }, { agent }) => presentAgent(state, agent, caller),
  });

  private present(state: RecordReader, connector: Connector): api.Connector {
    const { connectors } = this;
    const { problem } = connectors.contactWith(connector);
    return {
      name: connector.name,
      tools: offerOf(state, connector.name)?.tools.length ?? 0,
      memberCredentials: connector.settings.memberCredential !== undefined,
      problem:
        problem === undefined
          ? (mistakeIn(this.workspaces.home.writer.state, connectors, connector) ?? null)
          : `It ${problem}.`,
    };
  }

  private *refresh(context: Context, workspace: Workspace, connector: Connector): Decision<api.Connector> {
    yield* this.catalog.update(context, workspace);
    return this.present(context.state, connector);
  }
}
