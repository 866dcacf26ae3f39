import { Inject } from '@nestjs/common';
import { gatewayUrl } from '#libs/api/gateway';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/runs';
import { Configuration } from '#libs/configuration/schema';
import { inReach, may, requirePermission } from '#libs/domain/access/caller';
import { findAgent } from '#libs/domain/agents/state';
import { isErased } from '#libs/domain/kernel/erased';
import { hashLabel, hashLabels } from '#libs/domain/kernel/labels';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type Sealable, type Sealed, sealed, unhidden } from '#libs/domain/kernel/sealed';
import { isForgotten } from '#libs/domain/runs/forgotten';
import { recorded } from '#libs/domain/kernel/state';
import { versions } from '#libs/domain/revisions/state';
import { interrupt, requireMayInterrupt } from '#libs/domain/runs/ending';
import type { Lease } from '#libs/domain/runs/in-flight';
import { heartbeat } from '#libs/domain/runs/leases';
import { recordSteps } from '#libs/domain/runs/reporting';
import { requestRun, requestTestRun } from '#libs/domain/runs/starting';
import { findRun, isOpen, modeNow, type Run } from '#libs/domain/runs/state';
import { claimRun } from '#libs/domain/scheduling/claiming';
import { isSameSecret } from '#libs/keys/keys';
import { priced } from '#libs/prices/prices';
import { tellingOf } from '#libs/transcripts/telling';
import { LIST_VIEWS, listRuns } from '#projections/runs/list';
import { presentRun } from '#projections/runs/present';
import { runQueries } from '#projections/runs/queries';
import { type AnswerContext, command, type CommandContext, query, serve } from '../../platform/bus/endpoint.js';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { watchedFor } from './lease-watch.js';
import { finishWithSpans } from './spans.js';
import { replayedValues, withInstructions, withInstructionsOrFailed } from './variables.js';
import { waitForWork } from './waiting-room.js';

function theRun({ state }: AnswerContext, { run }: { run: string }): Sealable<api.Run> {
  return presentRun(state, findRun(state, run));
}

/** Only for the answer to the command that started the run, since it holds the lease. */
export function presentClaim({ state, keys, origin, caller }: AnswerContext, id: string): Sealable<api.Claim> {
  const run = findRun(state, id);
  const { pin, start } = run;
  if (!pin || !start) throw new Error(`Run ${id} was claimed, yet has not started`);
  const config = sealed<Configuration>(recorded(state, versions, [run.agent, pin.revision, pin.version]).config);
  const ofWorker = <Value>(piece: Sealed<Value> | null): Sealed<Value> | null =>
    piece && may(caller, 'claim') ? unhidden(piece) : piece;
  return Object.assign(presentRun(state, run), {
    lease: keys.lease(start.command),
    leaseSeconds: start.leaseSeconds,
    config: ofWorker(config),
    input: ofWorker(sealed(run.input)),
    gateway: { url: gatewayUrl(origin(), keys.workspace, id), token: keys.gatewayToken(start.command) },
  });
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

@Handlers()
export class RunHandlers {
  constructor(@Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile) {}

  readonly queries = serve('readRuns', runQueries);

  readonly listRuns = query(routes.listRuns, {
    permission: 'readRuns',
    views: LIST_VIEWS,
    answer(context, filters) {
      const { keys, writer } = context.workspace;
      return listRuns(context, filters, {
        hashOf: (kind, text) => hashLabel(keys, kind, text),
        isErased: (seal) => isErased(writer.state, seal),
        isForgotten: (run) => isForgotten(writer.state, run),
      });
    },
  });

  readonly requestRun = command(routes.requestRun, {
    permission: ['operate', 'claim'],
    decide(context, { agent, ...request }) {
      // A worker may only start a run that it takes itself, and may not read a past one's input.
      if (!request.claim || request.replayOf !== undefined) requirePermission(context.caller, 'operate');
      return requestRun(context, agent, { ...request, labels: hashLabels(context.keys, request) });
    },
    answer: theRequested,
    amend: withInstructionsOrFailed,
  });

  readonly requestTestRun = command(routes.requestTestRun, {
    permission: 'edit',
    prepare: replayedValues,
    decide(context, { agent, revision, ...request }, variables) {
      if (request.writes === 'real') requirePermission(context.caller, 'operate');
      return requestTestRun(context, agent, revision, {
        ...request,
        labels: hashLabels(context.keys, { ...request, variables }),
      });
    },
    answer: theRequested,
    amend: withInstructionsOrFailed,
  });

  readonly claimRun = command(routes.claimRun, {
    permission: 'claim',
    poll: (requestContext, { agents, sources, waitSeconds = 0 }, hungUp) =>
      waitForWork(requestContext, { agents: inReach(requestContext.caller, agents), sources }, waitSeconds, hungUp),
    decide: (context, { agents, sources, leaseSeconds }) =>
      claimRun(context, { agents: inReach(context.caller, agents), sources }, leaseSeconds),
    answer: (context, _input, run) => (run === null ? null : presentClaim(context, run)),
    amend: withInstructions,
  });

  readonly heartbeat = command(routes.heartbeat, {
    permission: ['claim', 'edit'],
    prepare:
      ({ workspace }) =>
      (lease: Lease) =>
        watchedFor(workspace, lease),
    *decide(context, report, watched) {
      yield* heartbeat(context, heldRun(context, report), watched);
      return null;
    },
    answer({ state }, { run: id }) {
      const run = findRun(state, id);
      return { mode: modeNow(run, findAgent(state, run.agent)), stop: !isOpen(run) };
    },
  });

  readonly recordSteps = command(routes.recordSteps, {
    permission: ['claim', 'edit'],
    decide: (context, report) =>
      recordSteps(
        context,
        heldRun(context, report),
        report.steps,
        report.credits,
        priced(report.usage, this.operatorFile.prices, context.now),
        tellingOf(context.keys, report.steps),
      ),
    answer: theRun,
  });

  readonly finishRun = command(routes.finishRun, {
    permission: ['claim', 'edit'],
    decide: (context, report) => {
      const { prices } = this.operatorFile;
      const ending = { ...report, usage: priced(report.usage, prices, context.now) };
      return finishWithSpans(context, heldRun(context, report), ending, { spans: report.spans, prices });
    },
    answer: theRun,
  });

  readonly interruptRun = command(routes.interruptRun, {
    permission: ['operate', 'edit'],
    decide(context, { run: id }) {
      requireMayInterrupt(context.caller, findRun(context.state, id));
      return interrupt(context, id);
    },
    answer: theRun,
  });
}
