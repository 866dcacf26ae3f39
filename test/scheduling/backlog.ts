import { beforeEach } from '@jest/globals';
import type { InputOf } from '#libs/api/route';
import type { routes } from '#libs/api/routes';
import type { TestServer } from '../support/server.js';

export const agent = 'payer';
export const queue = 'invoices';

/** For each test of a file: a live agent whose case trigger takes from a queue. */
export function useBacklog(server: TestServer) {
  const backlog = {
    trigger: '',
    add: async (input?: unknown, priority?: number) => (await server.admin.addCase({ queue, input, priority })).id,
    read: (id: string, from = queue) => server.admin.getCase({ queue: from, case: id }),
    activate: (queues: string[], instructions = 'Pay with care.') =>
      server.admin.forkRevision({ agent, config: { instructions, queues }, activate: true }),
    /** Claims the next run, and finishes it. */
    async work(report: Partial<InputOf<typeof routes.finishRun>> = {}) {
      const { id: run, lease } = (await server.admin.claimRun())!;
      return server.admin.finishRun({ run, lease, outcome: 'completed', ...report });
    },
  };
  beforeEach(async () => {
    for (const name of [queue, 'disputes']) await server.admin.createQueue({ name });
    await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.', queues: [queue] } });
    await server.admin.promoteAgent({ agent });
    backlog.trigger = (await server.admin.createTrigger({ agent, kind: 'case', queue })).id;
  });
  return backlog;
}
