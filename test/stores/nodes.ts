import { afterEach } from '@jest/globals';
import type { ServerOptions } from '../../apps/server/server.js';
import { ManualClock } from '../support/manual-clock.js';
import { SHARED_KEY, TestServer } from '../support/server.js';

/** Starts nodes, each with a folder of its own, until the test ends. One test's nodes share a clock. */
export function useNodes() {
  const started: TestServer[] = [];
  const nodes = {
    clock: new ManualClock(),
    async start(store: string | undefined, options: Partial<ServerOptions> = {}) {
      const node = new TestServer({ store, key: SHARED_KEY, clock: nodes.clock, logLevel: 'silent', ...options });
      started.push(node);
      await node.create();
      return node;
    },
  };
  afterEach(async () => {
    await Promise.all(started.splice(0).map((node) => node.destroy()));
    nodes.clock = new ManualClock();
  });
  return nodes;
}
