import { expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';

test('a run stays on its revision through an activation and a rollback, and the log shows each step', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: { instructions: 'Pay invoices.' } });
  const draft = await admin.forkRevision({ agent });
  const config = { instructions: 'Pay invoices twice.' };
  await admin.putEdits({ agent, revision: draft.number, config });
  await admin.saveRevision({ agent, revision: draft.number, config, ifMatch: '1' });

  await admin.requestRun({ agent, input: { invoice: 7 } });
  const claim = (await admin.claimRun())!;
  expect(claim).toMatchObject({ revision: 1, input: { invoice: 7 }, config: { instructions: 'Pay invoices.' } });
  expect(await admin.previewActivation({ agent, revision: 2 })).toMatchObject({
    runsInFlight: [{ id: claim.id, revision: 1 }],
  });

  await admin.activateRevision({ agent, revision: 2 });
  expect(await admin.getActiveRevision({ agent })).toMatchObject({ number: 2, name: 'Change instructions', config });
  await admin.finishRun({ run: claim.id, lease: claim.lease, outcome: 'completed', output: 'paid' });
  expect(await admin.rollBack({ agent, reason: 'It pays twice' })).toMatchObject({ number: 1, state: 'active' });

  await server.restart();
  expect((await admin.listRuns({ agent, status: 'completed' })).items).toMatchObject([{ revision: 1, output: 'paid' }]);
  expect((await server.events({ agent })).map(({ entry }) => entry.type)).toEqual([
    'AgentCreated',
    'RevisionSaved',
    'RevisionActivated',
    'DraftForked',
    'DraftEdited',
    'RevisionSaved',
    'RunRequested',
    'RunStarted',
    'RevisionActivated',
    'RunFinished',
    'RevisionRolledBack',
  ]);
});
