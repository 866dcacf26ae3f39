import type { Postmortem } from '#libs/api/routes/audit/postmortem';
import { pacer } from '#libs/clock/pacing';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { totalsOfAgent } from './projection.js';
import { bucketsOf } from './series.js';

const BUCKETS = 24;

/** What a post-mortem's chart shows. */
export async function ratesIn(
  views: Snapshot,
  { agent, since, until }: Pick<Postmortem, 'agent' | 'since' | 'until'>,
): Promise<Postmortem['rates']> {
  const overlapping = views
    .list(totalsOfAgent, { where: { agent }, limit: Number.MAX_SAFE_INTEGER })
    .map(({ record }) => record)
    .filter(({ first, last }) => first <= until && last >= since);
  const pace = pacer();
  for (const mode of ['live', 'dry-run'] as const) {
    const points: Postmortem['rates']['points'] = [];
    for (const sums of overlapping.filter((each) => each.mode === mode)) {
      await pace();
      for (const { revisions, ...bucket } of bucketsOf(
        views,
        agent,
        [sums],
        Date.parse(since),
        Date.parse(until),
        BUCKETS,
      ))
        for (const { revision, runs, failed, evaluated, withIssues } of revisions)
          points.push({ ...bucket, revision, runs, failed, evaluated, withIssues });
    }
    if (points.length > 0)
      return { mode, points: points.sort((one, other) => Date.parse(one.since) - Date.parse(other.since)) };
  }
  return { mode: 'live', points: [] };
}
