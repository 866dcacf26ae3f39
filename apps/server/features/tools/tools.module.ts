import { dirname, resolve } from 'node:path';
import { Inject, Module } from '@nestjs/common';
import { Connectors } from '#libs/connectors/connectors';
import { NODE, type ServerNode } from '../../platform/config/node.js';
import { CallHandlers } from './calls.js';
import { CallsInFlight } from './calls-in-flight.js';
import { Catalog } from './catalog.js';
import { ConnectorHandlers } from './connectors.js';
import { CredentialHandlers } from './credentials.js';
import { GatewayController } from './gateway.controller.js';

export { revealCredential } from './credentials.js';

@Module({
  controllers: [GatewayController],
  providers: [
    CallsInFlight,
    CallHandlers,
    Catalog,
    ConnectorHandlers,
    CredentialHandlers,
    {
      provide: Connectors,
      inject: [NODE],
      useFactory: ({ operatorFile, options, clock, logger }: ServerNode) =>
        new Connectors(operatorFile.connectors, dirname(resolve(options.config ?? '')), clock, logger),
    },
  ],
  exports: [Connectors],
})
export class ToolsModule {
  constructor(@Inject(Connectors) private readonly connectors: Connectors) {}

  async onModuleInit(): Promise<void> {
    await this.connectors.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.connectors.close();
  }
}
