import { Inject, Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { pause } from '#libs/clock/clock';
import type { Decision } from '#libs/domain/kernel/decision';
import { reactors } from '../../features.js';
import type { CommandContext, CommandDefinition } from '../bus/endpoint.js';
import { RunCommand } from '../bus/run-command.js';
import { systemSession } from '../bus/session.js';
import type { Workspace } from '../workspaces/workspace.js';
import { Deployment } from '../workspaces/workspaces.js';
import type { Reactor, Site } from './reactor.js';

const RESTART_MILLISECONDS = 1000;

/** Runs every reactor in every open workspace. */
@Injectable()
export class Reactors {
  /** How many have failed, and wait to be started again. */
  down = 0;

  constructor(
    @Inject(Deployment) private readonly deployment: Deployment,
    @Inject(CommandBus) private readonly commands: CommandBus,
  ) {}

  start(): void {
    this.deployment.opened$.subscribe((workspace) => {
      const site = this.siteIn(workspace);
      workspace.reactors.push(...reactors.map((reactor) => this.keepRunning(reactor, site)));
    });
  }

  private async keepRunning(reactor: Reactor, site: Site): Promise<void> {
    const { clock, logger } = this.deployment.parts;
    const { name, closing } = site.workspace;
    do {
      try {
        return await reactor(site);
      } catch (error) {
        logger.error({ err: error, workspace: name }, 'a reactor failed');
      }
      this.down++;
      await pause(clock, RESTART_MILLISECONDS, closing);
      this.down--;
    } while (!closing.aborted);
  }

  private siteIn(workspace: Workspace): Site {
    const run = async <Outcome>(
      actor: `@${string}`,
      decide: (context: CommandContext) => Decision<Outcome>,
    ): Promise<Outcome> => {
      const definition: CommandDefinition = {
        permission: 'member',
        decide,
        answer: (_context, _input, outcome) => outcome,
      };
      const call = { session: systemSession(workspace, actor), input: () => undefined };
      return (await this.commands.execute(new RunCommand(definition, call))).answer as Outcome;
    };
    return { deployment: this.deployment, workspace, run };
  }
}
