import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/runs';
import { inReach, requirePermission } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/refusal';
import { finish, interrupt, recordSteps } from '#libs/domain/runs/reporting';
import { claimRun, requestRun, requestTestRun } from '#libs/domain/runs/starting';
import { findRun, type Run } from '#libs/domain/runs/state';
import type { Sealable } from '#libs/domain/sealed';
import { isSameSecret } from '#libs/keys/keys';
import { type AnswerContext, command, type CommandContext, type Endpoint } from '../bus/endpoint.js';
import { presentClaim, presentRun } from './present.js';

function theRun({ state }: AnswerContext, { run }: { run: string }): Sealable<api.Run> {
  return presentRun(state, findRun(state, run));
}

function theRequested(context: AnswerContext, { claim }: { claim?: boolean }, run: string): Sealable<api.Run> {
  return claim ? presentClaim(context, run) : theRun(context, { run });
}

/** Whoever holds the lease may report. */
function heldRun({ state, keys }: CommandContext, { run: id, lease }: { run: string; lease: string }): Run {
  const run = findRun(state, id);
  if (run.start && isSameSecret(lease, keys.lease(run.start.command))) return run;
  throw new Refusal('lease-lost', `That is not the lease of run ${id}. Send the one that its claim gave.`);
}

export const runCommands: Endpoint[] = [
  command(routes.requestRun, {
    permission: ['operate', 'claim'],
    decide(context, { agent, ...request }) {
      // A worker may only start a run that it takes itself, and may not read a past one's input.
      if (!request.claim || request.replayOf !== undefined) requirePermission(context.caller, 'operate');
      return requestRun(context, agent, request);
    },
    answer: theRequested,
  }),
  command(routes.requestTestRun, {
    permission: 'edit',
    decide(context, { agent, revision, ...request }) {
      if (request.writes === 'real') requirePermission(context.caller, 'operate');
      return requestTestRun(context, agent, revision, request);
    },
    answer: theRequested,
  }),
  command(routes.claimRun, {
    permission: 'claim',
    decide: (context, { agents, leaseSeconds }) => claimRun(context, inReach(context.caller, agents), leaseSeconds),
    answer: (context, _input, run) => (run === null ? null : presentClaim(context, run)),
  }),
  command(routes.recordSteps, {
    permission: ['claim', 'edit'],
    decide: (context, report) => recordSteps(context, heldRun(context, report), report.steps, report.credits),
    answer: theRun,
  }),
  command(routes.finishRun, {
    permission: ['claim', 'edit'],
    decide: (context, report) => finish(context, heldRun(context, report), report.outcome, report.output),
    answer: theRun,
  }),
  command(routes.interruptRun, {
    permission: ['operate', 'edit'],
    decide(context, { run: id }) {
      const { source, requestedBy } = findRun(context.state, id);
      if (source !== 'test' || requestedBy !== context.actor) requirePermission(context.caller, 'operate');
      return interrupt(context, id);
    },
    answer: theRun,
  }),
];
