// The sums that a rollout keeps of one measure, and what follows from them. docs/statistics.md has the reasoning.
import { z } from 'zod';
import { type Counts, ERROR_RATE } from './counts.js';
import { ODDS_RATIOS } from './evidence.js';

export const Arm = z.enum(['control', 'candidate']);
export type Arm = z.infer<typeof Arm>;

/** `share` is the chance that it had of meeting the candidate. */
export interface Assignment {
  arm: Arm;
  share: number;
}

/** `open` units have shown no hit so far, and may still. */
type Side = Counts & { open: number };

export interface Arms extends Record<Arm, Side> {
  /** For each odds ratio, ln of what the bets on a unit's arm have won. */
  winnings: number[];
  /** `sum / weight` estimates the difference of the rates, and `squares` says how well. */
  sum: number;
  squares: number;
  weight: number;
}

const NO_UNITS: Side = { trials: 0, hits: 0, open: 0 };
export const NO_ARMS: Arms = {
  control: NO_UNITS,
  candidate: NO_UNITS,
  winnings: ODDS_RATIOS.map(() => 0),
  sum: 0,
  squares: 0,
  weight: 0,
};

/** A unit has its first result. It is counted later, or at once. */
export function opened(arms: Arms, { arm, share }: Assignment): Arms {
  const side = { ...arms[arm], open: arms[arm].open + 1 };
  return { ...arms, [arm]: side, weight: arms.weight + share * (1 - share) };
}

/** Counts an open unit. */
export function counted(arms: Arms, { arm, share }: Assignment, hit: boolean): Arms {
  const { control, candidate } = arms;
  // Hits are counted sooner than misses, so the rates allow for open units. A fair bet must not know their arms.
  const open = control.open + candidate.open - 1;
  const controlRate = (control.hits + 0.5) / (control.trials + (1 - share) * open + 1);
  const pooledRate = (control.hits + candidate.hits + 0.5) / (control.trials + candidate.trials + open + 1);

  const chanceAt = (rate: number): number => (hit ? rate : 1 - rate);
  const winnings = ODDS_RATIOS.map((ratio, at) => {
    const onControl = chanceAt(controlRate);
    const onCandidate = chanceAt((ratio * controlRate) / (1 + (ratio - 1) * controlRate));
    const factor = (arm === 'candidate' ? onCandidate : onControl) / (share * onCandidate + (1 - share) * onControl);
    return arms.winnings[at]! + Math.log(factor);
  });
  const term = (Number(hit) - pooledRate) * (Number(arm === 'candidate') - share);
  const side = { trials: arms[arm].trials + 1, hits: arms[arm].hits + Number(hit), open: arms[arm].open - 1 };
  return { ...arms, [arm]: side, winnings, sum: arms.sum + term, squares: arms.squares + term ** 2 };
}

/** With its open units as misses. */
export function soFar({ trials, hits, open }: Side): Counts {
  return { trials: trials + open, hits };
}

/** Each stake gives a bound that holds at every look. They share the error, and the tightest is taken. */
const STAKES = Array.from({ length: 16 }, (_, at) => {
  const stake = 0.7 / 2 ** at;
  const error = ERROR_RATE / 2 / ((at + 1) * (at + 2));
  return { stake, price: -Math.log(error), penalty: -Math.log1p(-stake) - stake };
});

export interface Difference {
  estimate: number;
  interval: [low: number, high: number];
}

/** The candidate's rate less the control's. With a chance of 95%, the interval holds it at every look. */
export function differenceOf({ control, candidate, sum, squares, weight }: Arms): Difference | undefined {
  if (control.trials === 0 || candidate.trials === 0) return undefined;
  const margin = Math.min(...STAKES.map(({ stake, price, penalty }) => (price + penalty * squares) / stake));
  const rate = (total: number): number => Math.max(-1, Math.min(1, total / weight));
  return { estimate: rate(sum), interval: [rate(sum - margin), rate(sum + margin)] };
}
