import { Inject, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';

/** Marks a provider whose fields are commands, queries, reactors or opening steps, or lists of them. The platform finds them. */
export const Handlers = DiscoveryService.createDecorator<void>();

@Injectable()
export class HandlerRegistry {
  constructor(@Inject(DiscoveryService) private readonly discovery: DiscoveryService) {}

  /** Ask once every provider has been made, and so not in a constructor. */
  all<Handler>(kind: new (...parts: never[]) => Handler): Handler[] {
    return this.discovery.getProviders({ metadataKey: Handlers.KEY }).flatMap(({ instance }) =>
      Object.values(instance as object)
        .flat()
        .filter((field): field is Handler => field instanceof kind),
    );
  }
}
