import { expect, test } from '@jest/globals';
import { describeInChromium } from '../browser/tab.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';

const server = useServer();
const { admin } = server;
const agent = 'refunds';
const instructions = 'Refund.';

test('blame names who brought in the model, and each tool, gate, limit, file and criterion', async () => {
  const [ann, bob] = [await server.member('ann', 'operator'), await server.member('bob', 'operator')];
  const upload = async (text: string) => [
    { name: 'policy.txt', file: (await admin.uploadFile({ content: Buffer.from(text) })).id },
  ];
  const polite = { text: 'Is polite' };
  const first = {
    instructions,
    model: 'a:one',
    tools: ['Read', 'Bash'],
    limits: { steps: 5, seconds: 60 },
    criteria: [polite],
    files: await upload('1'),
  };
  const second = {
    ...first,
    model: 'a:two',
    tools: ['Read'],
    limits: { steps: 9, seconds: 60 },
    criteria: [{ text: 'Is short' }, polite],
  };
  const third = { ...second, tools: ['Bash', 'Read'], gates: ['Bash'], files: await upload('2') };
  await admin.createAgent({ name: agent, config: first });
  await ann.forkRevision({ agent, config: second, activate: true, description: 'Cheaper' });
  await bob.forkRevision({ agent, config: third, activate: true });

  const { fields } = await admin.getBlame({ agent });
  expect(
    fields.map(({ field, item, value, revision, member }) => [field, value.text ?? item, revision, member]),
  ).toEqual([
    ['model', undefined, 2, 'ann'],
    ['tools', 'Bash', 3, 'bob'],
    ['tools', 'Read', 1, 'admin'],
    ['gates', 'Bash', 3, 'bob'],
    ['limits', 'seconds', 1, 'admin'],
    ['limits', 'steps', 2, 'ann'],
    ['criteria', 'Is short', 2, 'ann'],
    ['criteria', 'Is polite', 1, 'admin'],
    ['files', 'policy.txt', 3, 'bob'],
  ]);
  expect(fields[0]).toMatchObject({ value: 'a:two', description: 'Cheaper' });
});

async function someAgents() {
  await admin.createAgent({ name: 'idle', config: { instructions } });
  await admin.createAgent({ name: agent, config: { instructions, tools: ['Refund'], model: ['a:one', 'a:two'] } });
  await admin.createAgent({ name: 'trying', config: { instructions, model: 'a:one' } });
  await admin.forkRevision({ agent: 'trying', config: { instructions, tools: ['Refund'], model: 'a:two' } });
}

test('agents are found by the tools and models that were in production then, a candidate included', async () => {
  const found = async (input, client = admin) => (await client.listAgents(input)).items.map(({ name }) => name);
  await someAgents();
  const asOf = await server.head();
  await admin.startRollout({ agent: 'trying', revision: 2 });
  expect(await found({ tool: 'Refund' })).toEqual([agent, 'trying']);
  expect((await server.http('GET', '/agents?tool=Refund&model=')).body.items).toHaveLength(2);
  expect(await found({ tool: 'Refund', model: 'a:one' })).toEqual([agent]);
  const { items, next: cursor } = await admin.listAgents({ tool: 'Refund', limit: 1 });
  expect([items.length, await found({ tool: 'Refund', cursor })]).toEqual([1, ['trying']]);
  expect(await found({ tool: 'Refund' }, await server.member('ann', 'editor', ['trying']))).toEqual(['trying']);

  await admin.forkRevision({ agent, config: { instructions }, activate: true });
  await server.restart({ hideAgentSource: true });
  expect(await found({ model: 'a:two' })).toEqual(['trying']);
  expect(await found({ tool: 'Refund', model: 'a:two', asOf })).toEqual([agent]);
});

describeInChromium('tools and models', server, (openTab) => {
  test('an agent is found by its tool, and blame says who gave it that', async () => {
    await someAgents();
    const tab = await openTab('/?tool=Refund', ADMIN_TOKEN);
    await tab.see('All · 1');
    await tab.open(`/agents/${agent}/history/blame`);
    await tab.see('Tools: Refund');
  });
});
