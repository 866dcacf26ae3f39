import type { Measurements } from '#libs/api/routes/evaluations';
import { count } from './words.js';

/** Three digits, or all those before the point. */
export function shortNumber(value: number): string {
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits);
}

export function dollars(amount: number): string {
  const digits =
    amount >= 1 ? { maximumFractionDigits: 2 } : { minimumSignificantDigits: 2, maximumSignificantDigits: 3 };
  return amount === 0 ? '$0' : amount.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}

export function tokensText(input: number, output: number, cached = 0): string {
  return `${shortNumber(input)} in${cached > 0 ? ` (${shortNumber(cached)} cached)` : ''}, ${shortNumber(output)} out`;
}

export function costText(cost: number | null): string {
  return cost === null ? 'unknown' : dollars(cost);
}

export function meanTokensText({ usage: { meanInputTokens, meanOutputTokens } }: Measurements): string | null {
  return meanInputTokens === null ? null : tokensText(meanInputTokens, meanOutputTokens ?? 0);
}

/** It says so where it is not of all the runs. */
export function meanCostText({ runs, usage }: Measurements): string | null {
  if (usage.runs === 0) return null;
  const priced = usage.runs - usage.unpriced;
  return costText(usage.meanCost) + (priced > 0 && priced < runs ? ` (${priced} of ${runs} runs)` : '');
}

export function meanTimeText({ meanDurationSeconds: seconds }: Measurements): string | null {
  if (seconds === null) return null;
  return seconds > 0 && seconds < 0.001 ? 'under 0.001 s' : `${shortNumber(seconds)} s`;
}

export function meanCreditsText({ meanCredits }: Measurements): string | null {
  return meanCredits ? shortNumber(meanCredits) : null;
}

/** Such as "0.8 (0.49 to 0.943), 10 runs". */
export function scoreText({ mean, interval, count: runs }: Measurements['scores'][number]): string {
  return `${shortNumber(mean)}${interval ? ` (${interval.map(shortNumber).join(' to ')})` : ''}, ${count(runs, 'run')}`;
}

/** The rows of a table with a column for each side. A row that no side has is left out. */
export function measurementRows(...sides: Measurements[]): [label: string, ...(string | null)[]][] {
  const names = [...new Set(sides.flatMap(({ scores }) => scores.map(({ name }) => name)))].sort();
  const scored =
    (name: string) =>
    ({ scores }: Measurements): string | null =>
      scores.filter((score) => score.name === name).map(scoreText)[0] ?? null;
  const texts: [string, (side: Measurements) => string | null][] = [
    ['Mean time', meanTimeText],
    ['Mean tokens', meanTokensText],
    ['Mean cost', meanCostText],
    ['Mean credits', meanCreditsText],
    ...names.map((name): (typeof texts)[number] => [`Score ${name}`, scored(name)]),
  ];
  return texts.filter(([, text]) => sides.some(text)).map(([label, text]) => [label, ...sides.map(text)]);
}
