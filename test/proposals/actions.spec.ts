import { expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'refunds';
const change = { agent, instruction: 'Check first.', config: { instructions: 'Check the order.' } };

const allowed = ({ actions }) => Object.keys(actions).filter((name) => actions[name].allowed);

async function team() {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  return [await server.member('ann', 'editor'), await server.member('bob', 'editor'), server.admin];
}

test('a proposal says what its reader may do with it, and why not in the words of the refusal', async () => {
  const [ann, bob, admin] = await team();
  let asOf;
  const opened = await ann.proposeForAgent(change, { onPosition: (position) => (asOf = position) });
  const proposal = opened.id;
  expect(allowed(opened)).toEqual(['reply', 'discard', 'stage']);
  const toBob = await bob.getProposal({ proposal });
  expect(allowed(toBob)).toEqual(['stage']);
  expect(toBob.actions.discard.reason).toBe((await refusal(bob.discardProposal({ proposal }))).detail);
  expect(toBob.actions.apply.reason).toBe((await refusal(bob.applyProposal({ proposal }))).detail);

  const other = (await admin.proposeForAgent({ ...change, config: { instructions: 'Ask.' } })).id;
  expect(allowed(await admin.applyProposal({ proposal: other }))).toEqual(['restore']);
  const overtaken = await admin.getProposal({ proposal });
  expect(allowed(overtaken)).toEqual(['reply', 'discard']);
  expect(overtaken.actions.apply.reason).toBe((await refusal(admin.applyProposal({ proposal }))).detail);
  expect(allowed(await admin.getProposal({ proposal, asOf }))).toEqual(['reply', 'discard', 'stage', 'apply']);
});

test('so does a run', async () => {
  const [ann, bob, admin] = await team();
  const { id: run, lease } = await ann.requestTestRun({ agent, revision: 1, claim: true });
  expect(allowed(await ann.getRun({ run }))).toEqual(['interrupt']);
  expect((await bob.getRun({ run })).actions).toEqual({
    interrupt: { allowed: false, reason: (await refusal(bob.interruptRun({ run }))).detail },
    revise: { allowed: false, reason: expect.stringContaining('is running') },
  });
  await ann.finishRun({ run, lease, outcome: 'failed' });
  expect(allowed(await admin.getRun({ run }))).toEqual(['revise']);
});
