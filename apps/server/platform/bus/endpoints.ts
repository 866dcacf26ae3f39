import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { HandlerRegistry } from '../discovery/handlers.js';
import { type Call, CommandEndpoint, type Endpoint, QueryEndpoint } from './endpoint.js';
import { type CommandResult, RunCommand } from './run-command.js';
import { RunQuery } from './run-query.js';

/** The handler of each route, from whichever feature has it, and the way to it. */
@Injectable()
export class Endpoints implements OnModuleInit {
  private readonly byRoute = new Map<Route, Endpoint>();

  constructor(
    @Inject(HandlerRegistry) private readonly handlers: HandlerRegistry,
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  onModuleInit(): void {
    const found = [...this.handlers.all(CommandEndpoint), ...this.handlers.all(QueryEndpoint)];
    for (const [name, route] of Object.entries<Route>(routes)) {
      const [endpoint, ...others] = found.filter((each) => each.route === route);
      if (!endpoint || others.length > 0)
        throw new Error(`The route ${name} needs exactly one handler, among the providers of a feature's module.`);
      this.byRoute.set(route, endpoint);
    }
  }

  of(route: Route): Endpoint {
    return this.byRoute.get(route)!;
  }

  execute(endpoint: Endpoint, call: Call): Promise<CommandResult> {
    if ('command' in endpoint) return this.commands.execute(new RunCommand(endpoint.command, call));
    return this.queries.execute(new RunQuery(endpoint.query, call)).then((answer) => ({ answer, changed: false }));
  }
}
