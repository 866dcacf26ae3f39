import { expect } from '@jest/globals';
import fc from 'fast-check';
import { type Revision, type Run, TEXT_MARK } from '../model.js';
import { choice, pick, prefer, seldom, step } from '../step.js';

/** Longer than any history. */
const leaseSeconds = 86_400;
const input = { text: TEXT_MARK };

function pinTo({ number, versions, config }: Revision) {
  return { revision: number, version: versions.length, config };
}

function start(run: Run, claim: { lease?: string } | null | undefined) {
  run.pin ??= pinTo(run.agent.active);
  run.status = 'running';
  run.lease = claim?.lease;
  expect(claim).toMatchObject({ id: run.id, ...run.pin, input, mode: run.armed ? 'live' : 'dry-run' });
}

export const runSteps = [
  step('request', 5, { claim: seldom }, async ({ agent, model, client, attempt }, { claim }) => {
    const call = client.requestRun({ agent: agent.name, input, claim, leaseSeconds });
    const answer = await attempt(call, { 'agent-paused': agent.paused });
    if (!answer) return;
    const run: Run = { id: answer.id, agent, source: 'api', status: 'queued', armed: agent.live, simulated: false };
    model.runs.push(run);
    if (claim) start(run, answer);
  }),

  step('test', 3, { revision: choice, real: seldom }, async ({ agent, model, client, attempt }, drawn) => {
    const { real } = drawn;
    const revision = pick(agent.revisions, drawn.revision);
    const writes = real ? 'real' : 'simulated';
    const answer = await attempt(
      client.requestTestRun({ agent: agent.name, revision: revision.number, input, writes }),
      {
        'agent-in-dry-run': real && !agent.live,
        'review-required': real && model.lacksApproval(revision),
        'agent-paused': real && agent.paused,
      },
    );
    if (!answer) return;
    const pin = pinTo(revision);
    model.runs.push({ id: answer.id, agent, source: 'test', status: 'queued', pin, armed: real, simulated: !real });
  }),

  step('claim', 5, { own: seldom }, async ({ agent, model, admin, attempt }, { own }) => {
    const claim = await attempt(admin.claimRun({ agents: own ? [agent.name] : undefined, leaseSeconds }));
    const oldest = model.runs.find(
      (run) => run.status === 'queued' && (run.simulated || !run.agent.paused) && (!own || run.agent === agent),
    );
    if (oldest) start(oldest, claim);
    else expect(claim).toBeNull();
  }),

  step('finish', 3, { run: choice, outcome: fc.constantFrom('completed', 'failed') }, async (turn, drawn) => {
    const { model, admin, attempt } = turn;
    const { outcome } = drawn;
    const running = model.runs.filter(({ status }) => status === 'running');
    const run = prefer(running, model.runs, drawn.run);
    if (!run) return;
    const report = { run: run.id, lease: run.lease ?? 'none' };
    await attempt(admin.recordSteps({ ...report, steps: [input] }), { 'lease-lost': run.status !== 'running' });
    const refusals = { 'lease-lost': run.status !== 'running' && run.status !== outcome };
    if (await attempt(admin.finishRun({ ...report, outcome, output: TEXT_MARK }), refusals)) run.status = outcome;
  }),

  step('interrupt', 1, { run: choice }, async ({ model, client, attempt }, drawn) => {
    const run = pick(model.runs, drawn.run);
    if (!run) return;
    const refusals = { 'run-ended': run.status === 'completed' || run.status === 'failed' };
    if (await attempt(client.interruptRun({ run: run.id }), refusals)) run.status = 'interrupted';
  }),

  step('pause or resume', 2, { paused: fc.constantFrom(false, false, true) }, async (turn, { paused }) => {
    await turn.attempt(turn.client[paused ? 'pauseAgent' : 'resumeAgent']({ agent: turn.agent.name }));
    turn.agent.paused = paused;
  }),
];
