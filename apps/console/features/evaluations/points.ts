import type { Figures, Series } from '#libs/api/routes/evaluations';
import { wilsonInterval } from '#libs/statistics/interval';

/** More lines than these could not be told apart, so the revisions before them share one. */
const MOST_LINES = 4;
export const EARLIER = 0;

export interface Point {
  time: number;
  since: string;
  until: string;
  /** Those that EARLIER stands for here. */
  earlier: number[];
  /** By revision, or under EARLIER. */
  lines: Map<number, Figures>;
}

function together(figures: Figures[]): Figures {
  const trials = figures.reduce((sum, { evaluated }) => sum + evaluated, 0);
  const hits = figures.reduce((sum, { withIssues }) => sum + withIssues, 0);
  return { evaluated: trials, withIssues: hits, issueRate: hits / trials, interval: wilsonInterval({ trials, hits }) };
}

/** A point for each bucket in which runs were judged, and the lines through them, oldest first. */
export function plot({ buckets }: Series): { points: Point[]; lines: number[] } {
  const judged = buckets
    .map((bucket) => ({ ...bucket, revisions: bucket.revisions.filter(({ evaluated }) => evaluated > 0) }))
    .filter(({ revisions }) => revisions.length > 0);
  const latestFirst = [...new Set(judged.flatMap(({ revisions }) => revisions.map((it) => it.revision)).reverse())];
  const own = latestFirst.slice(0, MOST_LINES).reverse();
  const points = judged.map(({ since, until, revisions }) => {
    const lines = new Map<number, Figures>();
    const earlier = revisions.filter(({ revision }) => !own.includes(revision));
    if (earlier.length > 0) lines.set(EARLIER, together(earlier));
    for (const figures of revisions) if (own.includes(figures.revision)) lines.set(figures.revision, figures);
    return {
      time: (Date.parse(since) + Date.parse(until)) / 2,
      since,
      until,
      earlier: earlier.map(({ revision }) => revision),
      lines,
    };
  });
  return { points, lines: latestFirst.length > own.length ? [EARLIER, ...own] : own };
}
