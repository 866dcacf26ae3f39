// How the results of runs become counted units: a run by itself, or a conversation.
import { type Arm, counted, NO_ARMS, opened } from '#libs/statistics/arms';
import { Measure } from '#libs/statistics/counts';
import type { Evaluation } from '../evaluations/state.js';
import { issueTally, type Tally } from '../evaluations/tally.js';
import { measuresOf } from '../evaluations/totals.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import { countsOf, keyOf, type Rollout, rolloutCounts, shareIn, type UnitCounts } from './rollout-state.js';

export interface Unit {
  phase: number;
  arm: Arm;
  /** How many of its runs were taken, and lack their end or wait for their verdicts. */
  pending: number;
  /** In uptime: when the last of them ceased to. */
  quietSince?: number;
  measures: Partial<Record<Measure, 'open' | 'counted'>>;
  /** The counts that it is in. */
  among: (keyof UnitCounts)[];
  /** A run of it has completed, and is to be judged. */
  awaitsVerdicts: boolean;
}

export const rolloutConversations = table<[agent: string, candidate: number, conversation: string], Unit>(
  'rollout_conversations',
);

export function armOf({ candidate }: Rollout, { revision }: Evaluation): Arm {
  return revision === candidate ? 'candidate' : 'control';
}

export function unitOf(state: RecordReader, rollout: Rollout, run: Evaluation): Unit {
  const known = run.conversation && state.get(rolloutConversations, [...keyOf(rollout), run.conversation]);
  if (known) return known;
  return {
    phase: run.rollout!.phase,
    arm: armOf(rollout, run),
    pending: 0,
    measures: {},
    among: [],
    awaitsVerdicts: false,
  };
}

export function isQuiet({ pending, measures }: Unit): boolean {
  return pending === 0 && Object.values(measures).includes('open');
}

/** Undefined until it has a verdict on each criterion that the arms share. Its others hold nothing back. */
export function missedBy({ criteria }: Rollout, { verdicts }: Evaluation): string[] | undefined {
  if (criteria.length === 0 || !criteria.every(({ id }) => verdicts?.[id])) return undefined;
  return criteria.filter(({ id }) => !verdicts?.[id]?.passed).map(({ id }) => id);
}

export function isToBeJudged({ criteria }: Rollout, { end, notPicked }: Evaluation): boolean {
  return end?.outcome === 'completed' && criteria.length > 0 && !notPicked;
}

/** What a rollout learns of a unit at one time. */
export interface News {
  tally?: Tally;
  among?: (keyof UnitCounts)[];
  /** No more is to come, so whatever is no hit is a miss. */
  isLast?: boolean;
}

export function newsOfEnd({ end }: Evaluation): News {
  if (end?.outcome !== 'completed' && end?.outcome !== 'failed') return {};
  return { tally: { runs: 1, failed: Number(end.outcome === 'failed') }, among: ['units'] };
}

export function newsOfVerdicts(rollout: Rollout, run: Evaluation): News {
  const missed = missedBy(rollout, run);
  return missed ? { tally: issueTally(missed, rollout.criteria), among: ['judged'] } : {};
}

/** Each measure counts a unit once: at its first hit, or with its last news. Returns the unit as it then is. */
export function count(state: Records, rollout: Rollout, unit: Unit, { tally = {}, among = [], isLast }: News): Unit {
  const counts = countsOf(state, rollout);
  const [sums, standing] = [{ ...counts.measures }, { ...unit.measures }];
  const assignment = { arm: unit.arm, share: shareIn(rollout, unit.phase) };
  const results = measuresOf(tally, rollout.criteria);
  const joins = [...among];
  for (const measure of Measure.options) {
    const { trials, hits } = results[measure];
    if (trials > 0 && !standing[measure]) {
      sums[measure] = opened(sums[measure] ?? NO_ARMS, assignment);
      standing[measure] = 'open';
    }
    if (standing[measure] !== 'open' || !(hits > 0 || isLast)) continue;
    sums[measure] = counted(sums[measure]!, assignment, hits > 0);
    standing[measure] = 'counted';
    if (measure === 'failures' ? hits > 0 || !unit.awaitsVerdicts : unit.awaitsVerdicts) joins.push('counted');
  }

  const joined = [...new Set(joins)].filter((name) => !unit.among.includes(name));
  const phase = counts.phases[unit.phase - 1]!;
  const side = { ...phase[unit.arm] };
  for (const name of joined) side[name]++;
  state.put(rolloutCounts, keyOf(rollout), {
    measures: sums,
    phases: counts.phases.with(unit.phase - 1, { ...phase, [unit.arm]: side }),
    isJudgeDown: counts.isJudgeDown && !tally.evaluated,
  });
  return { ...unit, measures: standing, among: [...unit.among, ...joined] };
}
