import type * as api from '#libs/api/routes/releases/rollouts';
import { sameValue } from '#libs/configuration/normalise';
import type { Caller } from '#libs/domain/access/caller';
import { type Sealable, type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { holdOf, lookAtRollout } from '#libs/domain/releases/rollout-standing';
import {
  armTallies,
  countsOf,
  currentPhase,
  keyOf,
  linesOf,
  type Rollout,
  rolloutOf,
} from '#libs/domain/releases/rollout-state';
import { rolloutActions } from '#libs/domain/releases/rollouts';
import { type Arm, type Arms, differenceOf, NO_ARMS, soFar } from '#libs/statistics/arms';
import { type ComparisonVerdict, FEWEST_TRIALS, sideOf } from '#libs/statistics/comparison';
import { Measure, rateOf } from '#libs/statistics/counts';
import type { Look } from '#libs/statistics/evidence';
import type { ArmsByMeasure } from '#libs/statistics/rollout';
import { presentMeasurements } from '#projections/evaluations/present-measurements';
import { pointNow, seriesEnds, seriesPoints } from '#projections/evaluations/rollout-series';
import { verdictOf } from './rollout-verdict.js';

type Measures = api.Rollout['measures'];
type Shown = Pick<Measures[number], 'difference' | 'interval'>;

/** The estimate allows for shares that differ between phases, at the price of noise that few units make plain to see. */
function plainDifference({ control, candidate }: Arms, phase: number): number | undefined {
  if (control.trials === 0 || candidate.trials === 0) return undefined;
  if (control.hits + candidate.hits === 0) return 0;
  const isPlain = phase === 1 && control.open + candidate.open === 0;
  return isPlain ? candidate.hits / candidate.trials - control.hits / control.trials : undefined;
}

/**
 * The stop's test is sharper than the interval, and a rise that it finds rules out every difference up to 0. Where the
 * estimate does not show it yet, the difference is that of the counts in its evidence.
 */
function withRise({ control, candidate }: Arms, { difference, interval: [low, high] }: Shown): Shown {
  const rise = difference !== null && difference > 0 ? difference : rateOf(soFar(candidate)) - rateOf(soFar(control));
  return { difference: rise, interval: [Math.max(low, Number.EPSILON), Math.max(high, rise)] };
}

function compared(measure: Measure, arms: Arms, phase: number, hasRisen: boolean): Measures[number] {
  const { control, candidate } = arms;
  const { estimate = null, interval: bounds = [-1, 1] } = differenceOf(arms) ?? {};
  const estimated = { difference: plainDifference(arms, phase) ?? estimate, interval: bounds };
  const { difference, interval } = hasRisen ? withRise(arms, estimated) : estimated;
  const isFew = Math.min(control.trials, candidate.trials) < FEWEST_TRIALS;
  const unclear = isFew ? 'insufficient-data' : 'no-clear-difference';
  return {
    measure,
    verdict: interval[0] > 0 ? 'worse' : interval[1] < 0 ? 'better' : unclear,
    control: { ...sideOf(control), open: control.open },
    candidate: { ...sideOf(candidate), open: candidate.open },
    difference,
    interval,
  };
}

function presentMeasures({ criteria }: Rollout, measures: ArmsByMeasure, phase: number, risen?: Measure): Measures {
  const applies = (measure: Measure): boolean =>
    measure === 'failures' || criteria.some(({ severity }) => measure === 'issues' || measure === severity);
  return Measure.options
    .filter(applies)
    .map((measure) => compared(measure, measures[measure] ?? NO_ARMS, phase, measure === risen));
}

/** Only failures and issues can make it better, so that the two share the 5%. */
function comparisonOf(measures: Measures): ComparisonVerdict {
  if (measures.some(({ verdict }) => verdict === 'worse')) return 'worse';
  const verdicts = measures.slice(0, 2).map(({ verdict }) => verdict);
  return (['better', 'no-clear-difference'] as const).find((each) => verdicts.includes(each)) ?? 'insufficient-data';
}

function lookOf(state: RecordReader, rollout: Rollout): Look {
  const evidence = rollout.end?.evidence;
  return evidence ? { verdict: 'rise', evidence } : lookAtRollout(rollout, countsOf(state, rollout));
}

function riseIn(look: Look): Measure | undefined {
  return look.verdict === 'rise' ? look.evidence.measure : undefined;
}

export function presentRollout(state: RecordReader, rollout: Rollout, caller: Caller): SealableFields<api.Rollout> {
  const { id, agent, candidate, control, salt, settleSeconds, began, end } = rollout;
  const [counts, { ends, verdicts }] = [countsOf(state, rollout), linesOf(state, rollout)];
  const look = lookOf(state, rollout);
  const measures = presentMeasures(rollout, counts.measures, began.length, riseIn(look));
  const comparison = comparisonOf(measures);
  const hold = end ? undefined : holdOf(state, rollout);
  const figuresOf = (arm: Arm): api.Rollout['figures'][Arm] =>
    presentMeasurements(state.get(armTallies, [...keyOf(rollout), arm]) ?? {});
  return {
    id,
    agent,
    candidate,
    control,
    status: end?.status ?? 'running',
    phase: began.length,
    percent: currentPhase(rollout).percent,
    verdict: verdictOf(state, rollout, { look, comparison, measures, hold }),
    comparison,
    hold: hold ?? null,
    measures,
    evidence: look.verdict === 'insufficient-data' ? null : look.evidence,
    figures: { control: figuresOf('control'), candidate: figuresOf('candidate') },
    phases: rollout.phases.map((phase, at) => ({
      ...phase,
      startedAt: began[at]?.at ?? null,
      counted: counts.phases[at]?.candidate.counted ?? 0,
    })),
    waiting: end ? 0 : ends.joined - ends.taken + verdicts.joined - verdicts.taken,
    salt,
    settleSeconds,
    commonCriteria: rollout.criteria.map((criterion) => criterion.id),
    startedBy: began[0]!.by,
    startedAt: began[0]!.at,
    endedBy: end?.by ?? null,
    endedAt: end?.at ?? null,
    reason: sealed(end?.note, ({ reason }: { reason: string }) => reason),
    actions: rolloutActions(state, caller, rollout),
  };
}

/** It ends with how the arms stand now, or stood at the rollout's end. */
export function presentSeries(state: RecordReader, rollout: Rollout): api.RolloutPoint[] {
  const { points: length = 0 } = state.get(seriesEnds, keyOf(rollout)) ?? {};
  const points = Array.from({ length }, (_, index) => recorded(state, seriesPoints, [...keyOf(rollout), index]));
  const last = pointNow(state, rollout, rollout.end?.at ?? null);
  if (last.results > 0 && !sameValue(last.measures, points.at(-1)?.measures)) points.push(last);
  const risen = riseIn(lookOf(state, rollout));
  return points.map(({ time, phase, units, measures }, index) => ({
    time,
    phase,
    units,
    measures: presentMeasures(rollout, measures, phase, index === points.length - 1 ? risen : undefined),
  }));
}

/** The part of a release's answer that has the revision's rollout, where one was asked for. */
export function presentStarted(
  { state, caller }: { state: RecordReader; caller: Caller },
  { agent, rollout: wanted }: { agent: string; rollout?: api.RolloutRequest },
  revision: number | undefined,
): { rollout?: Sealable<api.Rollout> } {
  const rollout = wanted && revision && rolloutOf(state, agent, revision);
  return rollout ? { rollout: presentRollout(state, rollout, caller) } : {};
}
