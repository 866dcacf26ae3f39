import type { Figures, Series } from '#libs/api/routes/evaluations';
import type { Mode } from '#libs/domain/agents/settings';
import { dim } from '../../base/output/style.js';

export const RUNS_IN: Record<Mode, string> = { live: 'live runs', 'dry-run': 'dry runs' };

const BARS = '▁▂▃▄▅▆▇█';

function percent(rate: number): string {
  return `${Number((100 * rate).toPrecision(3))}%`;
}

/** Such as "4/40 10% (3.96%–23.1%)". Null without trials. */
export function rateText(hits: number, trials: number, [low, high]: [number, number]): string | null {
  return trials === 0
    ? null
    : `${hits}/${trials} ${percent(hits / trials)} ${dim(`(${percent(low)}–${percent(high)})`)}`;
}

export function issuesText({ withIssues, evaluated, interval }: Figures): string | null {
  return rateText(withIssues, evaluated, interval);
}

/** Every line has the same scale, from 0% to 100%, and only a bucket with no issue gets the lowest bar. */
export function sparkline({ buckets }: Series): string | null {
  const rates = buckets.map(({ revisions }) => revisions[0]?.issueRate ?? null);
  if (rates.every((rate) => rate === null)) return null;
  return rates.map((rate) => (rate === null ? '·' : BARS[Math.ceil(rate * (BARS.length - 1))])).join('');
}
