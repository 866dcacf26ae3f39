import { Inject, Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { Decision } from '#libs/domain/decision';
import type { CommandContext, CommandDefinition } from '../bus/endpoint.js';
import { RunCommand } from '../bus/run-command.js';
import { systemSession } from '../bus/session.js';
import { Deployment } from '../deployment/deployment.js';
import { reactors } from '../features.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Site } from './reactor.js';

/** Runs every reactor in every open workspace. */
@Injectable()
export class Reactors {
  constructor(
    @Inject(Deployment) private readonly deployment: Deployment,
    @Inject(CommandBus) private readonly commands: CommandBus,
  ) {}

  start(): void {
    this.deployment.opened$.subscribe((workspace) => {
      const site = this.siteIn(workspace);
      const report = (error: unknown): void =>
        this.deployment.parts.logger.error({ err: error, workspace: workspace.name }, 'a reactor failed');
      workspace.reactors.push(...reactors.map((reactor) => reactor(site).catch(report)));
    });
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
