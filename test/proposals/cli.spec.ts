import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { activeNumber, agentWithDrafts } from '../support/cli-scene.js';
import { onTerminal } from '../support/terminal.js';
import { calls, failedRun, model, proposes, useModel } from './scene.js';

const scripted = useModel();
const agent = 'refunds';
let served: Served;
let run: string;

beforeEach(async () => {
  served = await new Served().start(['--config', scripted.config]);
  await agentWithDrafts(served, agent);
  run = await failedRun(served.client, agent, []);
});
afterEach(() => served.remove());

test('on a terminal, revise is a conversation that can end in an apply', async () => {
  scripted.server.script(calls('ask', { question: 'How far?' }), proposes({ set: { tools: ['Read', 'Bash'] } }));
  const terminal = onTerminal(`revise ${run} --model ${model}`, served.options());
  await terminal.answer('What should change?', 'It lacks a tool.\r');
  await terminal.shows('How far?');
  await terminal.answer('leaves it open', 'A shell.\r');
  await terminal.shows('widening');
  await terminal.answer('leaves it open', '/aply\r');
  await terminal.answer('leaves it open', '/apply\r');
  expect(await terminal.ended).toMatchObject({ code: 0, screen: expect.stringContaining('Revision 2 took the place') });
  expect(scripted.server.requests).toHaveLength(2);
});

test('a failed round exits 1, and a coding agent can finish the work with the commands of its prompt', async () => {
  scripted.server.script({ status: 401 });
  const failed = await served.run(['revise', run, '--model', model, '-m', 'Say two.']);
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('proposals retry') });
  const [{ id }] = await served.json(`proposals --run ${run}`);
  const prompt = await served.ok(`proposals prompt ${id}`);
  const command = (name: string) => new RegExp(`revline (${name} [^>"\n]*[^>"\n ])`).exec(prompt)![1].split(' ');
  await served.ok(command('runs'));
  served.write('agent.md', (await served.ok(command('pull'))).replace('One.', 'Two.'));
  const handIn = [...command('revise'), 'It says two.'];
  expect(await served.ok(handIn)).toContain('+Two.');
  expect(await served.ok(`proposals show ${id}`)).toMatch(/Round 1[^]*failed[^]*Round 2[^]*It says two/);

  expect(await served.ok(`apply ${id} --guard`)).toMatch(/The guard watches revision 2[^]*no criteria in common/);
  expect(await activeNumber(served, agent)).toBe(2);
  const stale = await served.run(`revise --agent ${agent} --file agent.md --from 1 -m Again`);
  expect(stale).toMatchObject({ code: 1, stderr: expect.stringContaining('would overwrite') });
  await served.ok(`restore ${id}`);
  expect(await activeNumber(served, agent)).toBe(1);
}, 120_000);

test('apply does not leave out what is saved in the staged draft while it asks', async () => {
  const { client } = served;
  const config = { instructions: 'Proposed.' };
  const { id: proposal } = await client.proposeForAgent({ agent, instruction: 'Shorter', config });
  const { revision } = await client.stageProposal({ proposal });
  const terminal = onTerminal(`apply ${proposal}`, served.options());
  await terminal.shows('Apply it?');
  await client.saveRevision({ agent, revision: revision!, ifMatch: '2', config: { instructions: 'By hand.' } });
  await terminal.answer('[y/N]', 'y\n');
  expect((await terminal.ended).screen).toContain('not the one that you read');
  expect((await client.getAgent({ agent })).activeRevision).toBe(1);
});
