import { Inject, Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { pause } from '#libs/clock/clock';
import { systemContext } from '../bus/run-command.js';
import { HandlerRegistry } from '../discovery/handlers.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { Reactor, type ReactorContext } from './reactor.js';

const RESTART_MILLISECONDS = 1000;

/** Runs every reactor in every open workspace. */
@Injectable()
export class Reactors {
  /** How many have failed, and wait to be started again. */
  down = 0;

  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(HandlerRegistry) private readonly handlers: HandlerRegistry,
    @Inject(CommandBus) private readonly commands: CommandBus,
  ) {}

  start(): void {
    const reactors = this.handlers.all(Reactor);
    this.workspaces.open.opened$.subscribe((workspace) => {
      const context = systemContext(workspace, this.commands);
      workspace.reactors.push(...reactors.map((reactor) => this.keepRunning(reactor, context)));
    });
  }

  private async keepRunning(reactor: Reactor, context: ReactorContext): Promise<void> {
    const { clock, logger, closing } = context.workspace;
    do {
      try {
        return await reactor.work(context);
      } catch (error) {
        logger.error({ err: error }, 'a reactor failed');
      }
      this.down++;
      await pause(clock, RESTART_MILLISECONDS, closing);
      this.down--;
    } while (!closing.aborted);
  }
}
