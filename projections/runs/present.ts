import type * as api from '#libs/api/routes/runs';
import { agents } from '#libs/domain/agents/state';
import { type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { revisions } from '#libs/domain/revisions/state';
import { pinnedManifest } from '#libs/domain/runs/in-flight';
import { isOpen, modeNow, type Run } from '#libs/domain/runs/state';
import { unenforcedAmong } from '#libs/domain/tools/catalog';
import { presentLabels } from './present-labels.js';

function armOf(state: RecordReader, { agent, pin, rollout }: Run): api.Run['arm'] {
  if (!rollout || !pin) return null;
  return recorded(state, revisions, [agent, pin.revision]).rollout === rollout ? 'candidate' : 'control';
}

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
    trial: run.trial ?? null,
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
    ...presentLabels(run.labels),
    stale: run.stale ?? false,
    counted: run.counted ?? null,
    arm: armOf(state, run),
    replayOf: run.replayOf ?? null,
    steps: run.steps,
    credits: run.credits,
    usage: run.usage ?? null,
    requestedBy: run.requestedBy,
    requestedAt: run.requestedAt,
    worker: start?.worker ?? null,
    startedAt: start?.at ?? null,
    finishedAt: finishedAt ?? null,
    durationSeconds: run.milliseconds === undefined ? null : run.milliseconds / 1000,
  };
}
