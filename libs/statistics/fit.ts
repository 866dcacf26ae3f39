// Whether what a rollout has counted can be what chance dealt to its arms.
import type { Arm } from './arms.js';
import type { Counts } from './counts.js';
import { log10Mean, ODDS_RATIOS } from './evidence.js';
import { logBeta } from './log-beta.js';

/** Arms that do fit are ever doubted with a chance of one in 1,000. */
const LOG10_THRESHOLD = 3;
const SKEWS = [...ODDS_RATIOS, 1.1, 100].flatMap((ratio) => [ratio, 1 / ratio]);

/** How many units each arm got, at one share. */
export type Sizes = Record<Arm, number> & { share: number };

export function sizesFit(phases: Sizes[]): boolean {
  const logRatioOf = (skew: number): number =>
    phases.reduce(
      (sum, { share, control, candidate }) =>
        sum + candidate * Math.log(skew) - (control + candidate) * Math.log(1 + (skew - 1) * share),
      0,
    );
  return log10Mean(SKEWS.map(logRatioOf)) < LOG10_THRESHOLD;
}

function logChance({ trials, hits }: Counts): number {
  return logBeta(hits + 0.5, trials - hits + 0.5) - logBeta(0.5, 0.5);
}

/** Weighs a rate for each arm against one for both, phase by phase, since the rate may move as the share does. */
export function ratesFit(phases: Record<Arm, Counts>[]): boolean {
  const logRatio = phases.reduce((sum, { control, candidate }) => {
    const both = { trials: control.trials + candidate.trials, hits: control.hits + candidate.hits };
    return sum + logChance(control) + logChance(candidate) - logChance(both);
  }, 0);
  return logRatio / Math.LN10 < LOG10_THRESHOLD;
}
