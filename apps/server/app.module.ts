import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { endpoints } from './features.js';
import { AssistantController } from './features/assistant/assistant.controller.js';
import { GatewayController } from './features/tools/gateway.controller.js';
import { RunCommandHandler } from './platform/bus/run-command.js';
import { RunQueryHandler } from './platform/bus/run-query.js';
import { controllerFor } from './platform/http/controller.js';
import { HealthController } from './platform/http/health.controller.js';
import { Responder } from './platform/http/responder.js';
import { MetricsController } from './platform/metrics/metrics.controller.js';
import { Reactors } from './platform/timers/reactors.js';
import { Deployment } from './platform/workspaces/workspaces.js';

@Module({
  imports: [CqrsModule.forRoot()],
  controllers: [
    HealthController,
    MetricsController,
    GatewayController,
    AssistantController,
    ...endpoints.map(controllerFor),
  ],
  providers: [RunCommandHandler, RunQueryHandler, Responder, Reactors],
})
export class ServerModule {
  static on(deployment: Deployment): DynamicModule {
    return { module: ServerModule, providers: [{ provide: Deployment, useValue: deployment }] };
  }
}
