import { gatewayUrl } from '#libs/api/gateway';
import type * as api from '#libs/api/routes/runs';
import type { Configuration } from '#libs/configuration/schema';
import { may } from '#libs/domain/access/caller';
import { agents } from '#libs/domain/agents/state';
import { type Sealable, type SealableFields, sealed, unhidden } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { versions } from '#libs/domain/revisions/state';
import { pinnedManifest } from '#libs/domain/runs/in-flight';
import { findRun, isOpen, modeNow, type Run } from '#libs/domain/runs/state';
import { unenforcedAmong } from '#libs/domain/tools/catalog';
import type { AnswerContext } from '../../apps/server/platform/bus/endpoint.js';

export function presentRun(state: RecordReader, run: Run): SealableFields<api.Run> {
  const { pin, start, finishedAt } = run;
  return {
    id: run.id,
    agent: run.agent,
    status: run.status,
    reason: run.reason ?? null,
    source: run.source,
    schedule: run.schedule ?? null,
    trigger: run.trigger ?? null,
    case: run.case ?? null,
    proposal: run.proposal ?? null,
    revision: pin?.revision ?? null,
    version: pin?.version ?? null,
    hash: pin?.hash ?? null,
    mode: isOpen(run) ? modeNow(run, recorded(state, agents, [run.agent])) : (start?.mode ?? 'dry-run'),
    writes: run.writes ?? null,
    fixtures: run.fixtures ?? false,
    unenforced: pin && !run.proposal ? unenforcedAmong(state, pinnedManifest(state, run)) : [],
    tools: run.tools ?? [],
    input: sealed(run.input),
    output: sealed(run.output),
    replayOf: run.replayOf ?? null,
    steps: run.steps,
    credits: run.credits,
    requestedBy: run.requestedBy,
    requestedAt: run.requestedAt,
    worker: start?.worker ?? null,
    startedAt: start?.at ?? null,
    finishedAt: finishedAt ?? null,
    durationSeconds: start && finishedAt ? (Date.parse(finishedAt) - Date.parse(start.at)) / 1000 : null,
  };
}

/** Only for the answer to the command that started the run, since it holds the lease. */
export function presentClaim({ state, keys, origin, caller }: AnswerContext, id: string): Sealable<api.Claim> {
  const run = findRun(state, id);
  const { pin, start } = run;
  if (!pin || !start) throw new Error(`Run ${id} was claimed, yet has not started`);
  const config = sealed<Configuration>(recorded(state, versions, [run.agent, pin.revision, pin.version]).config);
  return Object.assign(presentRun(state, run), {
    lease: keys.lease(start.command),
    leaseSeconds: start.leaseSeconds,
    config: config && may(caller, 'claim') ? unhidden(config) : config,
    gateway: { url: gatewayUrl(origin(), keys.workspace, id), token: keys.gatewayToken(start.command) },
  });
}
