import { once } from 'node:events';
import type { Connector } from '#libs/connectors/connector';
import { effectOf, hintOf } from '#libs/connectors/effect';
import type { Context, Decision } from '#libs/domain/decision';
import type { RecordReader } from '#libs/domain/state';
import { keepOnlyConnectors, offerOf, recordOffer } from '#libs/domain/tools/catalog';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { canonical } from '#libs/event-log/format';
import type { Reactor, Site } from '../reactors/reactor.js';
import { runThroughOutages } from '../reactors/retries.js';
import type { Workspace } from '../workspace/workspace.js';
import { strayNames } from './stray-names.js';

type Node = Site['deployment'];

/** Brings the catalog on the log up to what this node knows. It is the log's that decisions check. */
export function* updateCatalog(context: Context, workspace: Workspace, node: Node): Decision {
  const serving = node.parts.connectors.serving(workspace.name);
  yield* keepOnlyConnectors(
    context,
    serving.map(({ name }) => name),
  );
  for (const connector of serving) yield* updateOffer(context, workspace, node, connector);
}

/** `default` has no `home` to look in while it opens. */
function homeState({ state }: Context, { name }: Workspace, node: Node): RecordReader {
  return name === DEFAULT_WORKSPACE ? state : node.home.writer.state;
}

/** A connector that is down keeps its tools, but what the operator's file now says of them holds at once. */
function* updateOffer(context: Context, workspace: Workspace, node: Node, connector: Connector): Decision {
  const { connectors } = node.parts;
  const { name, settings } = connector;
  const listed = connectors.contactWith(connector).tools;
  const definitions = listed?.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const offered = listed
    ? {
        tools: listed.map((tool) => ({ name: tool.name, hint: hintOf(tool) })),
        hash: workspace.keys.digest('catalog', canonical(definitions)),
      }
    : offerOf(context.state, name);
  if (!offered) return;
  // Nobody knows which tool a misspelt name was meant for, so it may be any that the operator does not vouch for.
  const isInDoubt = strayNames(homeState(context, workspace, node), connectors, connector, 'destructive').length > 0;
  const tools = offered.tools.map((tool) => ({
    ...tool,
    effect: isInDoubt && !settings.reads.includes(tool.name) ? 'destructive' : effectOf(settings, tool.name, tool.hint),
  }));
  const memberCredentials = settings.memberCredential !== undefined;
  yield* recordOffer(context, { connector: name, tools, memberCredentials, hash: offered.hash }, definitions);
}

/** A workspace's catalog is updated as it opens. This keeps it so while it stays open. */
export const followConnectors: Reactor = async (site) => {
  const { deployment, workspace } = site;
  const { connectors, logger } = deployment.parts;
  const update = (): void => {
    runThroughOutages(site, '@gateway', (context) => updateCatalog(context, workspace, deployment)).catch(
      (error: unknown) => logger.error({ err: error, workspace: workspace.name }, 'the catalog was not updated'),
    );
  };
  const subscription = connectors.listed$.subscribe(update);
  // A slow connector may have answered since the workspace opened.
  if (connectors.serving(workspace.name).length > 0) update();
  if (!workspace.closing.aborted) await once(workspace.closing, 'abort');
  subscription.unsubscribe();
};
