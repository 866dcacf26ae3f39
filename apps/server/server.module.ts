import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { AssistantController } from './assistant/assistant.controller.js';
import { RunCommandHandler } from './bus/run-command.js';
import { RunQueryHandler } from './bus/run-query.js';
import { Deployment } from './deployment/deployment.js';
import { endpoints } from './features.js';
import { GatewayController } from './gateway/gateway.controller.js';
import { controllerFor } from './http/controller.js';
import { HealthController } from './http/health.controller.js';
import { Responder } from './http/responder.js';
import { MetricsController } from './metrics/metrics.controller.js';
import { Reactors } from './reactors/reactors.js';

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
