import { expect, test } from '@jest/globals';
import { agentWithDrafts, repository } from '../support/cli-scene.js';
import { servedForTests } from '../support/cli.js';

const served = servedForTests();
const config = { instructions: 'Two.\n' };
const change = (agent: string) => served.client.forkRevision({ agent, config, activate: true });

/** Each prepares an agent of its own name, and gives the command that releases revision 2 of it. */
const WAYS = {
  async activate(agent: string) {
    await served.client.forkRevision({ agent, config });
    return `activate ${agent} 2`;
  },
  push: (agent: string) => `push ${served.write(`${agent}.md`, 'Two.\n')} --live`,
  async promote(agent: string) {
    await change(agent);
    return `promote ${agent}`;
  },
  async deploy(agent: string) {
    await served.client.createStagingCopy({ agent, name: 'trial' });
    await change('trial');
    return 'deploy trial';
  },
  async apply(agent: string) {
    return `apply ${(await served.client.proposeForAgent({ agent, instruction: 'Say two.', config })).id}`;
  },
};

test.each(Object.entries(WAYS))('%s arms a guard, and a repeat is answered with the same one', async (agent, way) => {
  await agentWithDrafts(served, agent);
  const command = await way(agent);
  expect(await served.ok(`${command} --guard-runs 50`)).toMatch(/watches revision 2 against revision 1[^]*no criteria/);
  const guard = await served.client.getGuard({ agent });
  expect(guard).toMatchObject({ status: 'watching', runs: 50 });
  expect([await served.json(`${command} --guard`)].flat()).toMatchObject([{ guard }]);
});

test('import guards its last version against what was active before it, and says where nothing was', async () => {
  const { commit } = repository(served, 'history');
  const versions = (...texts: string[]) => texts.forEach((text) => commit(text, { 'agents/imported.md': text }));
  versions('One.', 'Two.');
  expect(await served.ok('import history --guard')).toContain('No guard is armed');
  versions('Three.', 'Four.');
  expect(await served.ok('import history --guard')).toContain(
    'imported: The guard watches revision 4 against revision 2',
  );
});

test('a push that would not activate takes no guard', async () => {
  expect(await served.run(['push', served.write('idle.md', 'One.\n'), '--guard'])).toMatchObject({ code: 2 });
  await expect(served.client.pushAgentFile({ agent: 'idle', config, guard: true })).rejects.toThrow('activate: true');
});
