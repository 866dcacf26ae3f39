import { expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const [production, copy] = ['refunds', 'rehearsal'];

test('a token that reaches only a staging copy, or only production, never reads the name of the other', async () => {
  const { admin } = server;
  await admin.createAgent({ name: production, config: { instructions: 'Pay.' } });
  await admin.createStagingCopy({ agent: production, name: copy });
  await admin.forkRevision({ agent: copy, config: { instructions: 'Pay less.' }, activate: true });
  await admin.deployStagingCopy({ agent: copy });

  for (const [agent, other] of [
    [production, copy],
    [copy, production],
  ]) {
    const readAll = async (client: typeof admin) =>
      JSON.stringify([
        await client.listAgents(),
        await client.pauseAgent({ agent }),
        await client.listRevisions({ agent }),
        await client.getActiveRevision({ agent }),
        await client.getBlame({ agent }),
        await client.getPostmortem({ agent }),
        await client.listEvents({ agent }),
        await client.createStagingCopy({ agent, name: agent }).catch(({ problem }) => problem),
      ]);
    expect(await readAll(await server.member(`ops-of-${agent}`, 'operator', [agent]))).not.toContain(other);
    expect(await readAll(admin)).toContain(other);
  }
});
