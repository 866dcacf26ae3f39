import { once } from 'node:events';
import type { Connector } from '#libs/connectors/connector';
import type { Connectors } from '#libs/connectors/connectors';
import { effectOf, hintOf } from '#libs/connectors/effect';
import type { Context, Decision } from '#libs/domain/decision';
import { keepOnlyConnectors, offerOf, recordOffer } from '#libs/domain/tools/catalog';
import { canonical } from '#libs/event-log/format';
import type { Reactor } from '../reactors/reactor.js';
import type { Workspace } from '../workspace/workspace.js';

/** Brings the catalog on the log up to what this node knows. It is the log's that decisions check. */
export function* updateCatalog(context: Context, workspace: Workspace, connectors: Connectors): Decision {
  const serving = connectors.serving(workspace.name);
  yield* keepOnlyConnectors(
    context,
    serving.map(({ name }) => name),
  );
  for (const connector of serving) yield* updateOffer(context, workspace, connectors, connector);
}

/** A connector that is down keeps its tools, but what the operator's file now says of them holds at once. */
function* updateOffer(context: Context, { keys }: Workspace, connectors: Connectors, connector: Connector): Decision {
  const { name, settings } = connector;
  const listed = connectors.contactWith(connector).tools;
  const definitions = listed?.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const offered = listed
    ? {
        tools: listed.map((tool) => ({ name: tool.name, hint: hintOf(tool) })),
        hash: keys.digest('catalog', canonical(definitions)),
      }
    : offerOf(context.state, name);
  if (!offered) return;
  const tools = offered.tools.map((tool) => ({ ...tool, effect: effectOf(settings, tool.name, tool.hint) }));
  const memberCredentials = settings.memberCredential !== undefined;
  yield* recordOffer(context, { connector: name, tools, memberCredentials, hash: offered.hash }, definitions);
}

/** A workspace's catalog is updated as it opens. This keeps it so while it stays open. */
export const followConnectors: Reactor = async ({ deployment, workspace, run }) => {
  const { connectors, logger } = deployment.parts;
  const update = (): void => {
    run('@gateway', (context) => updateCatalog(context, workspace, connectors)).catch((error: unknown) =>
      logger.error({ err: error, workspace: workspace.name }, 'the catalog was not updated'),
    );
  };
  const subscription = connectors.listed$.subscribe(update);
  // A slow connector may have answered since the workspace opened.
  if (connectors.serving(workspace.name).length > 0) update();
  if (!workspace.closing.aborted) await once(workspace.closing, 'abort');
  subscription.unsubscribe();
};
