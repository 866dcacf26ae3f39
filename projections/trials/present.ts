import type * as api from '#libs/api/routes/trials';
import { LIMITS } from '#libs/configuration/limits';
import { type Caller, sees } from '#libs/domain/access/caller';
import { findAgent } from '#libs/domain/agents/state';
import { actionIf } from '#libs/domain/kernel/refusal';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { requireMayCancel, requireRunning } from '#libs/domain/trials/concluding';
import { whyUntried } from '#libs/domain/trials/gate';
import { findTrial, noSuchTrial, type Trial, trialProgress } from '#libs/domain/trials/state';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { trialList } from './projection.js';

/** To a scoped token, the trial of an agent out of its reach does not exist. */
export function trialInReach(state: RecordReader, caller: Caller, id: string): Trial {
  const trial = findTrial(state, id);
  if (!sees(caller, trial.agent)) throw noSuchTrial(id);
  return trial;
}

export function presentTrialSummary(state: RecordReader, trial: Trial): api.TrialSummary {
  const { end, production, proposal, ...same } = trial;
  const { round, planned, claimed, settled, runs } = recorded(state, trialProgress, [trial.id]);
  return {
    ...same,
    verdict: end?.verdict ?? null,
    reason: end?.reason ?? null,
    counts: end?.counts ?? null,
    runs,
    progress: { round, planned, claimed, settled },
    proposal: proposal ?? null,
    concludedAt: end?.at ?? null,
  };
}

export function presentTrial(state: RecordReader, caller: Caller, id: string): api.Trial {
  const trial = trialInReach(state, caller, id);
  const cancel = actionIf(
    () => requireMayCancel(caller, trial),
    () => requireRunning(trial),
  );
  return { ...presentTrialSummary(state, trial), actions: { cancel } };
}

/** For a preview of putting this hash into an agent's production. `isRelease` is false where no policy applies. */
export function presentTriedBefore(
  views: Snapshot,
  caller: Caller,
  { agent, hash }: { agent: string; hash: string },
  isRelease: boolean,
): api.TriedBefore {
  const home = findAgent(views, agent).staging?.production ?? agent;
  const keep = (trial: Trial): boolean => (trial.production ?? trial.agent) === home && sees(caller, trial.agent);
  const listed = views.list(trialList, { where: { hash }, descending: true, limit: LIMITS.pageItems });
  return {
    trials: listed.filter(({ record }) => keep(record)).map(({ record }) => presentTrialSummary(views, record)),
    trialRequired: (isRelease ? whyUntried(views, { agent, hash }) : undefined) ?? null,
  };
}
