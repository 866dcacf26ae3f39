// What a rollout's counts call for. Decisions act on it, timers wake them for it, and answers explain it.
import { differenceOf } from '#libs/statistics/arms';
import type { Look } from '#libs/statistics/evidence';
import { ratesFit, sizesFit } from '#libs/statistics/fit';
import { lookAtArms } from '#libs/statistics/rollout';
import { findAgent } from '../agents/state.js';
import { actionIf } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { findRevision } from '../revisions/state.js';
import { requireCleared } from './activation.js';
import { countsOf, currentPhase, Hold, type Rollout, type RolloutCounts, shareIn } from './rollout-state.js';

function armSizesFit(rollout: Rollout, { phases }: RolloutCounts): boolean {
  return sizesFit(
    phases.map(({ control, candidate }, at) => ({
      share: shareIn(rollout, at + 1),
      control: control.units,
      candidate: candidate.units,
    })),
  );
}

function judgedSharesFit({ phases }: RolloutCounts): boolean {
  return ratesFit(
    phases.map(({ control, candidate }) => ({
      control: { trials: control.completed, hits: control.judged },
      candidate: { trials: candidate.completed, hits: candidate.judged },
    })),
  );
}

export function lookAtRollout(rollout: Rollout, counts: RolloutCounts): Look {
  return lookAtArms(
    counts.measures,
    (measure) => armSizesFit(rollout, counts) && (measure === 'failures' || judgedSharesFit(counts)),
  );
}

/** Why the candidate cannot be activated, where a review, a trial or an acknowledgment has come to be needed since the start. */
export function whyNotCleared(state: RecordReader, { agent, candidate }: Rollout): string | null {
  return actionIf(() => requireCleared(state, findRevision(state, agent, candidate))).reason;
}

export function holdOf(state: RecordReader, rollout: Rollout): Hold | undefined {
  const counts = countsOf(state, rollout);
  const { phases, measures, isJudgeDown } = counts;
  const holds: Record<Hold, () => boolean | undefined> = {
    paused: () => findAgent(state, rollout.agent).paused,
    'arm-sizes': () => !armSizesFit(rollout, counts),
    'judged-shares': () => !judgedSharesFit(counts),
    'judge-down': () => isJudgeDown,
    'no-data': () => phases.at(-1)!.candidate.counted === 0 || phases.every(({ control }) => control.counted === 0),
    'slightly-worse': () => Object.values(measures).some((arms) => (differenceOf(arms)?.interval[0] ?? 0) > 0),
    'not-cleared': () => whyNotCleared(state, rollout) !== null,
  };
  return Hold.options.find((hold) => holds[hold]());
}

/** In uptime: when the phase ends, unless more must happen first than that time passes. */
export function phaseEndOf(state: RecordReader, rollout: Rollout): number | undefined {
  const { runs, minutes } = currentPhase(rollout);
  if (runs === undefined && minutes === undefined) return undefined;
  if (countsOf(state, rollout).phases.at(-1)!.candidate.counted < (runs ?? 0) || holdOf(state, rollout))
    return undefined;
  return rollout.phaseSince + (minutes ?? 0) * 60_000;
}
