import { type DynamicModule, Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { Endpoints } from './bus/endpoints.js';
import { RunCommandHandler } from './bus/run-command.js';
import { RunQueryHandler } from './bus/run-query.js';
import { DataFolder } from './config/data-folder.js';
import { CLOCK, KEY, LOGGER, NODE, OPERATOR_FILE, type ServerNode } from './config/node.js';
import { HandlerRegistry } from './discovery/handlers.js';
import { controllerFor } from './http/controller.js';
import { HealthController } from './http/health.controller.js';
import { Responder } from './http/responder.js';
import { Metrics } from './metrics/metrics.js';
import { MetricsController } from './metrics/metrics.controller.js';
import { Reactors } from './timers/reactors.js';
import { Watchdog } from './timers/watchdog.js';
import { Workspaces } from './workspaces/workspaces.js';

/** What every feature stands on. It knows none of them, and finds their handlers through Nest. */
@Global()
@Module({
  imports: [CqrsModule.forRoot(), DiscoveryModule],
  controllers: [HealthController, MetricsController, ...Object.values<Route>(routes).map(controllerFor)],
  providers: [
    HandlerRegistry,
    Workspaces,
    Endpoints,
    RunCommandHandler,
    RunQueryHandler,
    Reactors,
    Watchdog,
    Responder,
    Metrics,
  ],
  exports: [Workspaces, Metrics, Endpoints],
})
export class PlatformModule {
  static on(node: ServerNode): DynamicModule {
    const providers = [
      { provide: NODE, useValue: node },
      { provide: OPERATOR_FILE, useValue: node.operatorFile },
      { provide: DataFolder, useValue: node.folder },
      { provide: KEY, useValue: node.key },
      { provide: CLOCK, useValue: node.clock },
      { provide: LOGGER, useValue: node.logger },
    ];
    return { module: PlatformModule, providers, exports: providers };
  }
}
