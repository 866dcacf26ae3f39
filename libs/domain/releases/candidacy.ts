// How a draft becomes the candidate of a rollout, and ceases to be one.
import type { Note } from '#libs/configuration/note';
import type { Evidence } from '#libs/statistics/evidence';
import { findAgent, modeOf } from '../agents/state.js';
import { commonCriteria, criteriaOfRevision } from '../evaluations/totals.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { activeRevision, findRevision, type Revision } from '../revisions/state.js';
import { DEFAULT_PHASES, type Phase, type RolloutEnding } from './rollout-events.js';

const DEFAULT_SETTLE_SECONDS = 300;

export interface RolloutPlan {
  phases?: Phase[];
  settleSeconds?: number;
}
export type WantedRollout = boolean | RolloutPlan;

export function candidateOf(state: RecordReader, agent: string): Revision | undefined {
  const { split } = findAgent(state, agent);
  return split && findRevision(state, agent, split.candidate);
}

export function requireNoRollout(state: RecordReader, agent: string): void {
  const candidate = findAgent(state, agent).split?.candidate;
  if (candidate === undefined) return;
  throw new Refusal(
    'rollout-running',
    `Revision ${candidate} of "${agent}" is being rolled out, and an agent has one rollout at a time. Complete or stop it first.`,
  );
}

/** Checks nothing: that is for `release`. */
export function* startRollout(
  { state, newId, seal }: Context,
  draft: Revision,
  { note, via }: { note: Note; via?: 'push' | 'import' },
  wanted: Exclude<WantedRollout, false>,
): Decision {
  const { agent, number: revision, version, hash } = draft;
  const { phases = DEFAULT_PHASES, settleSeconds = DEFAULT_SETTLE_SECONDS } = wanted === true ? {} : wanted;
  const control = activeRevision(state, agent);
  const common = commonCriteria(criteriaOfRevision(state, control), criteriaOfRevision(state, draft));
  yield {
    type: 'RolloutStarted',
    data: {
      agent,
      rollout: newId(),
      revision,
      version,
      hash,
      control: control.number,
      mode: modeOf(findAgent(state, agent)),
      salt: newId(),
      phases,
      settleSeconds,
      criteria: common.map(({ id }) => id),
      via,
    },
    seals: { note: seal(note) },
  };
}

/** Does nothing where no rollout is running. */
export function* endRollout(
  context: Context,
  agent: string,
  ending: RolloutEnding,
  { reason, evidence }: { reason?: string; evidence?: Evidence } = {},
): Decision {
  const { split } = findAgent(context.state, agent);
  if (!split) return;
  yield {
    type: 'RolloutEnded',
    data: { agent, rollout: split.rollout, revision: split.candidate, ending, evidence },
    seals: { note: sealIfGiven(context, reason === undefined ? undefined : { reason }) },
  };
}
