import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import { Mode } from '#libs/domain/agents/settings';
import { totals } from '#libs/domain/evaluations/state';
import { RunSource } from '#libs/domain/runs/events';
import { isProduction } from '#libs/domain/runs/state';
import { sliceOf } from '#libs/projection-runner/page';
import type { Listed, Snapshot } from '#libs/projection-runner/snapshot';
import { boundsOn, partsOf, verdictsOf } from '#projections/runs/list';
import { runList } from '#projections/runs/projection';
import { type RecalledRun, toldMember, UNNOTED_MEMBER } from '#projections/runs/recall';
import { positionsWithin, requireOrdered } from '#projections/timeline/window';

const PRODUCTION = RunSource.options.filter((source) => isProduction({ source }));
/** A page needs only the first batch. A count goes on, in larger ones. */
const [FIRST_BATCH, LATER_BATCHES] = [128, 1024];

/** A revision's production runs from the cursor on. With a tool's names, only those that may have called it. */
export function* recallCandidates(
  views: Snapshot,
  filters: InputOf<Routes['getRecall']>,
  names?: string[],
): Generator<Listed<RecalledRun>, void> {
  const { agent, revision, since, until, issues } = filters;
  requireOrdered(filters);
  const where = {
    agent,
    revision,
    source: PRODUCTION,
    verdict: verdictsOf({ issues }),
    tool: names && [names[0]!, ...names.map(toldMember), UNNOTED_MEMBER],
  };
  const accepts = ({ start }: RecalledRun): boolean => start!.at >= (since ?? '') && start!.at <= (until ?? start!.at);
  // A reported run reaches the log after its end, which is at most this long after its start.
  const longest = Math.max(
    ...Mode.options.map((mode) => views.get(totals, [agent, revision, mode])?.longestReported ?? 0),
  );
  const now = positionsWithin(views, {});
  const endedUntil = until && new Date(Date.parse(until) + longest).toISOString();
  const slice = { ...sliceOf(filters, now), limit: FIRST_BATCH };
  const bounds = boundsOn('started', since, until);
  for (let part of partsOf(views, { endedSince: since, endedUntil }, slice)) {
    for (;;) {
      const found = views.list(runList, { ...part, where, bounds, accepts });
      yield* found;
      const last = found[part.limit - 1];
      if (!last) break;
      part = { ...part, [slice.descending ? 'before' : 'after']: last.position, limit: LATER_BATCHES };
    }
  }
}
