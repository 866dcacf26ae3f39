import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Severity } from '#libs/configuration/schema';
import { extended } from '../kernel/extended.js';

type Counter =
  | ('runs' | 'failed' | 'credits' | 'milliseconds')
  // Runs with usage, and those of them whose whole cost is known.
  | ('metered' | 'priced' | 'inputTokens' | 'outputTokens' | 'cachedInputTokens' | 'cost')
  | ('evaluated' | 'notPicked' | 'issues' | Severity)
  // By criterion. `answered` counts only runs that are not evaluated.
  | `${'missed' | 'answered'}:${string}`
  | `${'scored' | 'sum' | 'squares'}:${string}`;

/** Sums over some runs, of which every figure is made. A counter that is missing is 0. */
export type Tally = Partial<Record<Counter, number>>;

export function add(tally: Tally, other: Tally, factor = 1): Tally {
  const sum: Tally = extended(tally, {});
  for (const counter of Object.keys(other) as Counter[]) {
    sum[counter] = (sum[counter] ?? 0) + factor * (other[counter] ?? 0);
  }
  return sum;
}

export function subtract(tally: Tally, other: Tally): Tally {
  return add(tally, other, -1);
}

/** One run's issues on these criteria alone. Without criteria or verdicts, it counts neither way. */
export function issueTally(missed: string[] | undefined, criteria: ManifestCriterion[]): Tally {
  if (!missed || criteria.length === 0) return {};
  const tally: Tally = { evaluated: 1 };
  for (const { id, severity } of criteria) {
    if (missed.includes(id)) Object.assign(tally, { issues: 1, [severity]: 1, [`missed:${id}`]: 1 });
  }
  return tally;
}
