import { readFileSync } from 'node:fs';
import { afterEach, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { eventually } from '../support/judged-agent.js';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';
import { calls, failedRun, model, proposes, settled, useModel } from './scene.js';

const agent = 'airline';

describeWithSharedData('revising a recorded airline run, with the server killed after every step', () => {
  const scripted = useModel();
  let served: Served;
  afterEach(() => served.remove());

  const start = () => served.start(['--config', scripted.config]);
  async function crash() {
    await served.stop('SIGKILL');
    await start();
  }

  /** The step is answered, the reviser has its say, and all of that outlasts a crash. */
  async function step(call: Promise<{ id: string }>) {
    const before = await settled(served.client, (await call).id);
    await crash();
    expect(await served.client.getProposal({ proposal: before.id })).toEqual(before);
    return before;
  }

  async function begin() {
    served = new Served();
    await start();
    const instructions = readFileSync(sharedData('airline-runs', 'instructions.md'), 'utf8');
    const lines = readFileSync(sharedData('airline-runs', 'runs.jsonl'), 'utf8').trim().split('\n');
    const { messages } = lines.map((line) => JSON.parse(line)).find(({ passed }) => !passed);
    await served.client.createAgent({ name: agent, config: { instructions } });
    const input = messages[0].content;
    return { instructions, input, run: await failedRun(served.client, agent, messages, input) };
  }

  test('question, answer, proposal, changes, draft, try, apply and restore', async () => {
    const { instructions, input, run } = await begin();
    const adding = (rule: string) => proposes({ set: { instructions: `${instructions}\n${rule}` } });
    scripted.server.script(calls('ask', { question: 'Which card first?' }), adding('Add up.'), adding('Add up twice.'));

    const asked = await step(served.client.proposeFromRun({ run, instruction: 'It paid wrongly.', model }));
    const proposal = asked.id;
    expect(asked).toMatchObject({ status: 'asking', rounds: [{ reply: 'Which card first?' }] });
    expect(scripted.server.requests[0].body.messages[1].content).toContain(input);
    expect((await step(served.client.replyToProposal({ proposal, message: 'The certificate.' }))).status).toBe(
      'proposed',
    );
    const second = await step(served.client.replyToProposal({ proposal, message: 'Check it again.' }));
    expect(second.rounds.map(({ outcome }) => outcome)).toEqual(['question', 'change', 'change']);
    expect(JSON.stringify(scripted.server.requests[2].body)).toMatch(
      /Which card.*The certificate.*\+Add up\..*it again/,
    );

    expect(await step(served.client.stageProposal({ proposal }))).toMatchObject({ status: 'staged', revision: 2 });
    const replay = await served.client.requestTestRun({ agent, revision: 2, replayOf: run, claim: true });
    expect(replay).toMatchObject({ input, config: second.config });
    await served.client.finishRun({ run: replay.id, lease: replay.lease!, outcome: 'completed' });
    const { id: trial } = await served.client.tryProposal({ proposal, execute: true });
    await crash();
    for (const outcome of ['failed', 'completed'] as const) {
      const { id, lease } = (await served.client.claimTrialRun({ trial }))!;
      await served.client.finishRun({ run: id, lease, outcome });
    }
    expect((await served.client.getTrialReport({ trial })).examples).toMatchObject([{ run, result: 'fixed' }]);

    expect((await step(served.client.applyProposal({ proposal }))).status).toBe('applied');
    expect(await served.client.getActiveRevision({ agent })).toMatchObject({ number: 2, proposal });
    expect(await step(served.client.restoreProposal({ proposal }))).toMatchObject({ run, revision: 2, previous: 1 });
    expect((await served.client.getActiveRevision({ agent })).number).toBe(1);
    expect((await served.client.listProposals({ run })).items).toMatchObject([{ id: proposal, status: 'restored' }]);
    expect((await served.client.listRuns({ source: 'internal' })).items).toMatchObject(
      second.rounds.map(({ runs: [id] }) => ({ id, proposal, status: 'completed' })),
    );

    await served.ok('export --out export');
    const key = (await served.client.getVerifierKey()).trim();
    expect(await served.run(['verify', 'export', '--key', key])).toMatchObject({ code: 0, stderr: '' });
  }, 240_000);

  test('a diagnosis is reconsidered and accepted, and a kill during the call to the model loses no round', async () => {
    const { run } = await begin();
    const diagnoses = (diagnosis: string) => calls('diagnose', { diagnosis });
    scripted.server.script(diagnoses('The tool is at fault.'), 'hang', diagnoses('It still is.'));
    const { id: proposal } = await step(served.client.proposeFromRun({ run, instruction: 'Why?', model }));
    await served.client.replyToProposal({ proposal, message: 'Look again.' });
    await eventually(async () => scripted.server.open, Boolean);
    await crash();
    // The lease of the lost run lapses in real time.
    await new Promise((resolve) => setTimeout(resolve, 15_000));
    expect((await settled(served.client, proposal)).rounds[1]).toMatchObject({ reply: 'It still is.' });
    expect(await step(served.client.acceptDiagnosis({ proposal }))).toMatchObject({ status: 'accepted', open: false });
    expect((await served.client.listRevisions({ agent })).items).toHaveLength(1);
  }, 240_000);
});
