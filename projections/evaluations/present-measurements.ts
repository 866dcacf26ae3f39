import type { Measurements } from '#libs/api/routes/evaluations';
import { scoresIn } from '#libs/domain/evaluations/score-sums';
import type { Tally } from '#libs/domain/evaluations/tally';
import { meanInterval } from '#libs/statistics/interval';

/** A window's sum is a difference of two sums, whose last digits are noise. */
function rounded(amount: number): number {
  return Math.max(0, Number(amount.toFixed(8)));
}

function meanOf(sum: number, runs: number): number | null {
  return runs === 0 ? null : rounded(sum / runs);
}

export function presentMeasurements(tally: Tally): Measurements {
  const { runs = 0, credits = 0, milliseconds = 0, metered = 0, priced = 0, cost = 0 } = tally;
  const { inputTokens = 0, outputTokens = 0, cachedInputTokens = 0 } = tally;
  return {
    runs,
    meanDurationSeconds: runs === 0 ? null : milliseconds / runs / 1000,
    credits: rounded(credits),
    meanCredits: meanOf(credits, runs),
    usage: {
      runs: metered,
      unpriced: metered - priced,
      inputTokens,
      outputTokens,
      cachedInputTokens,
      cost: priced > 0 && priced === metered ? rounded(cost) : null,
      meanInputTokens: meanOf(inputTokens, metered),
      meanOutputTokens: meanOf(outputTokens, metered),
      meanCost: meanOf(cost, priced),
    },
    scores: scoresIn(tally).map(([name, sample]) => ({
      name,
      count: sample.count,
      mean: sample.sum / sample.count,
      interval: meanInterval(sample),
    })),
  };
}
