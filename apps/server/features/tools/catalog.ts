import { Inject } from '@nestjs/common';
import type { Connector } from '#libs/connectors/connector';
import { Connectors } from '#libs/connectors/connectors';
import { effectOf, hintOf } from '#libs/connectors/settings';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import type { RecordReader } from '#libs/domain/kernel/state';
import { keepOnlyConnectors, offerOf, recordOffer } from '#libs/domain/tools/catalog';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { canonical } from '#libs/event-log/format';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Reactor, runThroughOutages } from '../../platform/timers/reactor.js';
import { OpeningStep, type Workspace } from '../../platform/workspaces/workspace.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { requireNoMistake, strayNames } from './stray-names.js';

/** Keeps each workspace's catalog of tools as the connectors say. */
@Handlers()
export class Catalog {
  constructor(
    @Inject(Connectors) private readonly connectors: Connectors,
    @Inject(Workspaces) private readonly workspaces: Workspaces,
  ) {}

  readonly updateOnOpening = new OpeningStep((context, workspace) => {
    // Before the catalog is touched, so that a start that fails changes nothing for the other nodes.
    if (workspace.name === DEFAULT_WORKSPACE) requireNoMistake(context.state, this.connectors);
    return this.update(context, workspace);
  });

  readonly followConnectors = new Reactor(async (reactor) => {
    const { workspace } = reactor;
    const update = (): void => {
      runThroughOutages(reactor, '@gateway', (context) => this.update(context, workspace)).catch((error: unknown) =>
        workspace.logger.error({ err: error }, 'the catalog was not updated'),
      );
    };
    const subscription = this.connectors.listed$.subscribe(update);
    // A slow connector may have answered since the workspace opened.
    if (this.connectors.serving(workspace.name).length > 0) update();
    await workspace.untilClosing;
    subscription.unsubscribe();
  });

  /** Brings the catalog on the log up to what this node knows. It is the log's that decisions check. */
  *update(context: Context, workspace: Workspace): Decision {
    const serving = this.connectors.serving(workspace.name);
    yield* keepOnlyConnectors(
      context,
      serving.map(({ name }) => name),
    );
    for (const connector of serving) yield* this.updateOffer(context, workspace, connector);
  }

  /** `default` has no `home` to look in while it opens. */
  private homeState({ state }: Context, { name }: Workspace): RecordReader {
    return name === DEFAULT_WORKSPACE ? state : this.workspaces.home.writer.state;
  }

  /** A connector that is down keeps its tools, but what the operator's file now says of them holds at once. */
  private *updateOffer(context: Context, workspace: Workspace, connector: Connector): Decision {
    const { connectors } = this;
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
    const isInDoubt = strayNames(this.homeState(context, workspace), connectors, connector, 'destructive').length > 0;
    const tools = offered.tools.map((tool) => ({
      ...tool,
      effect:
        isInDoubt && !settings.reads.includes(tool.name) ? 'destructive' : effectOf(settings, tool.name, tool.hint),
    }));
    const memberCredentials = settings.memberCredential !== undefined;
    yield* recordOffer(context, { connector: name, tools, memberCredentials, hash: offered.hash }, definitions);
  }
}
