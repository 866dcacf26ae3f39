import { expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';
import { agent, queue, useBacklog } from './backlog.js';

const server = useServer();
const backlog = useBacklog(server);
const own = () => ({ agent, trigger: backlog.trigger });
const elsewhere = { instructions: 'Settle disputes.', queues: ['disputes'] };

test('an activation disables an orphaned trigger in its own commit, and a rollback leaves it off', async () => {
  const id = await backlog.add();
  const { number: revision } = await server.admin.forkRevision({ agent, config: elsewhere });
  const triggers = [backlog.trigger];
  expect(await server.admin.previewActivation({ agent, revision })).toMatchObject({
    triggersDisabled: triggers,
    waitingCases: 0,
  });

  const after = await server.head();
  expect((await server.admin.activateRevision({ agent, revision })).triggersDisabled).toEqual(triggers);
  const [activated, disabled] = (await server.events({ after })).map(({ entry }) => entry);
  expect(disabled).toMatchObject({ type: 'TriggerDisabled', command: activated.command });
  expect((await refusal(server.admin.enableTrigger(own()))).code).toBe('queue-not-consumed');

  const back = { triggersDisabled: [], triggersToEnable: triggers };
  expect(await server.admin.previewActivation({ agent, revision: 1 })).toMatchObject({
    ...back,
    triggersStayingOff: triggers,
  });
  expect(await server.admin.rollBack({ agent })).toMatchObject(back);
  expect(await server.admin.getTrigger(own())).toMatchObject({
    enabled: false,
    disabled: { reason: 'queue-not-consumed', revision },
  });
  expect(await server.admin.claimRun()).toBeNull();

  await server.admin.enableTrigger(own());
  expect((await backlog.work()).case).toBe(id);
});

test.each<[string, () => Promise<unknown>]>([
  ['a fork that activates', () => server.admin.forkRevision({ agent, config: elsewhere, activate: true })],
  ['a push', () => server.admin.pushAgentFile({ agent, config: elsewhere, activate: true, replaces: 1 })],
  [
    'a promotion',
    async () => {
      const { number: revision } = await server.admin.forkRevision({ agent, config: elsewhere });
      return server.admin.promoteAgent({ agent, revision });
    },
  ],
  [
    'a deployment',
    async () => {
      await server.admin.createStagingCopy({ agent, name: 'copy' });
      await server.admin.forkRevision({ agent: 'copy', config: elsewhere, activate: true });
      return server.admin.deployStagingCopy({ agent: 'copy' });
    },
  ],
  [
    'a rollback',
    async () => {
      await backlog.activate([queue, 'disputes']);
      await server.admin.changeTrigger({ ...own(), queue: 'disputes', ifMatch: '1' });
      return server.admin.rollBack({ agent });
    },
  ],
])('%s disables it too, and says so', async (_way, change) => {
  expect(await change()).toMatchObject({ triggersDisabled: [backlog.trigger] });
  expect((await server.admin.getTrigger(own())).enabled).toBe(false);
});

test('a copy that was read before the system disabled the trigger is refused', async () => {
  const path = `/agents/${agent}/triggers/${backlog.trigger}`;
  const read = { 'if-match': (await server.http('GET', path)).headers.get('etag')! };
  await backlog.activate([]);
  await server.admin.rollBack({ agent });
  expect((await server.http('PATCH', path, { enabled: true, inDryRun: true }, read)).status).toBe(412);
  expect((await server.http('POST', `${path}/enable`, undefined, read)).status).toBe(412);
  expect((await server.http('DELETE', path, undefined, read)).status).toBe(412);
  expect((await server.http('PATCH', path, { enabled: true })).status).toBe(428);
  expect((await server.admin.getTrigger(own())).enabled).toBe(false);
  expect((await server.http('POST', `${path}/enable`)).status).toBe(200);
});
