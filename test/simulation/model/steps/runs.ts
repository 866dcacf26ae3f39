import { expect } from '@jest/globals';
import fc from 'fast-check';
import { QUEUES, type Revision, type Run, TEXT_MARK } from '../model.js';
import { choice, pick, prefer, seldom, step } from '../step.js';

/** Longer than any history. */
const leaseSeconds = 86_400;
export const SHORT_LEASE_SECONDS = 60;
export const input = { text: TEXT_MARK };

const wish = fc.constantFrom('end', 'end', 'postpone', 'hand over');

function pinTo({ number, versions, config }: Revision) {
  return { revision: number, version: versions.length, config };
}

function start(run: Run, claim: { lease?: string; leaseSeconds?: number } | null | undefined) {
  run.pin ??= pinTo(run.agent.active);
  run.status = 'running';
  run.lease = claim?.lease;
  run.leaseSeconds = claim?.leaseSeconds;
  expect(claim).toMatchObject({ id: run.id, ...run.pin, input, mode: run.armed ? 'live' : 'dry-run' });
}

export const runSteps = [
  step('request', 5, { claim: seldom }, async ({ agent, model, client, attempt }, { claim }) => {
    const call = client.requestRun({ agent: agent.name, input, claim, leaseSeconds });
    const answer = await attempt(call, { 'agent-paused': agent.paused });
    if (!answer) return;
    const run = model.request({ id: answer.id, agent, source: 'api', armed: agent.live, simulated: false });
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
    model.request({ id: answer.id, agent, source: 'test', pin, armed: real, simulated: !real });
  }),

  step(
    'claim',
    14,
    { own: seldom, short: fc.boolean() },
    async ({ agent, model, admin, attempt, seen }, { own, short }) => {
      const asked = {
        agents: own ? [agent.name] : undefined,
        leaseSeconds: short ? SHORT_LEASE_SECONDS : leaseSeconds,
      };
      const claim = await attempt(admin.claimRun(asked));
      const oldest = model.runs.find(
        (run) => run.status === 'queued' && (run.simulated || !run.agent.paused) && (!own || run.agent === agent),
      );
      const offer = model.nextCase(own ? [agent] : model.agents);
      if (offer && offer.next.age < (oldest?.age ?? Infinity)) {
        const { next, agent: taker } = offer;
        expect(claim).toMatchObject({ case: next.id, agent: taker.name });
        next.status = 'running';
        start(
          model.request({
            id: claim!.id,
            agent: taker,
            source: 'case',
            case: next,
            armed: taker.live,
            simulated: false,
          }),
          claim,
        );
        seen.add('a case is claimed');
      } else if (oldest) start(oldest, claim);
      else expect(claim).toBeNull();
    },
  ),

  step('finish', 6, { run: choice, outcome: fc.constantFrom('completed', 'failed'), wish }, async (turn, drawn) => {
    const { model, admin, attempt } = turn;
    const { outcome } = drawn;
    const running = model.runs.filter(({ status }) => status === 'running');
    const run = prefer(running, model.runs, drawn.run);
    if (!run) return;
    const report = { run: run.id, lease: run.lease ?? 'none' };
    await attempt(admin.recordSteps({ ...report, steps: [input] }), { 'lease-lost': run.status !== 'running' });
    const refusals = { 'lease-lost': run.status !== 'running' && (run.status !== outcome || run.lost) };
    const own = run.status === 'running' && drawn.wish !== 'end' ? run.case : undefined;
    const handTo = QUEUES.find((queue) => queue !== own?.queue)!;
    const asked = own && (drawn.wish === 'postpone' ? { postponeSeconds: 90 } : { handTo });
    if (!(await attempt(admin.finishRun({ ...report, outcome, output: TEXT_MARK, case: asked }), refusals))) return;
    model.end(run, outcome);
    if (own)
      Object.assign(own, drawn.wish === 'postpone' ? { status: 'postponed' } : { status: 'pending', queue: handTo });
  }),

  step('interrupt', 1, { run: choice }, async ({ model, client, attempt }, drawn) => {
    const run = pick(model.runs, drawn.run);
    if (!run) return;
    const refusals = { 'run-ended': run.status === 'completed' || run.status === 'failed' };
    if (await attempt(client.interruptRun({ run: run.id }), refusals)) model.end(run, 'interrupted');
  }),

  step('pause or resume', 2, { paused: fc.constantFrom(false, false, true) }, async (turn, { paused }) => {
    await turn.attempt(turn.client[paused ? 'pauseAgent' : 'resumeAgent']({ agent: turn.agent.name }));
    turn.agent.paused = paused;
  }),
];
