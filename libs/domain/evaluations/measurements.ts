import { millisecondsBetween } from '../kernel/log-clock.js';
import { countScores } from './score-sums.js';
import type { Evaluation } from './state.js';
import type { Tally } from './tally.js';

/** What a run that has ended took and scored. Sums of these are what figures, rollouts and trials set side by side. */
export function measurementsOf({ end, startedAt, credits, usage, scores }: Evaluation): Tally {
  if (!end) return {};
  const tally: Tally = { runs: 1, credits, milliseconds: millisecondsBetween(startedAt, end.trueAt ?? end.at) };
  if (usage) {
    const { inputTokens, outputTokens, cachedInputTokens, cost } = usage;
    Object.assign(tally, { metered: 1, inputTokens, outputTokens, cachedInputTokens });
    if (cost !== null) Object.assign(tally, { priced: 1, cost });
  }
  if (scores) countScores(tally, scores);
  return tally;
}
