import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import { inReach } from '#libs/domain/access/caller';
import { RunSource, RunStatus } from '#libs/domain/runs/events';
import { isProduction } from '#libs/domain/runs/state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { SEVERITY_SETS, severitiesOf, UNJUDGED } from './judging.js';
import { presentRun } from './present.js';
import { missWith, runList, runsView } from './projection.js';

type Filters = InputOf<Routes['listRuns']>;

function sourcesOf({ source: named, group }: Filters): RunSource | RunSource[] | undefined {
  if (group === undefined) return named;
  return (named ? [named] : RunSource.options).filter(
    (source) => (isProduction({ source }) ? 'production' : source) === group,
  );
}

function verdictsOf({ issues, criterion, evaluated }: Filters): string[] | undefined {
  if (evaluated === false) return issues === undefined ? [UNJUDGED] : [];
  if (!evaluated && issues === undefined) return undefined;
  return SEVERITY_SETS.filter((set) => {
    if (set.length === 0) return criterion === undefined && (issues ?? 'none') === 'none';
    return issues === undefined || issues === 'any' || set.some((severity) => severity === issues);
  }).map((set) => set.join());
}

/** Those asked for, as far as the other filters leave them possible. */
function statusesOf(filters: Filters): RunStatus[] | undefined {
  const { status, endedSince, endedUntil } = filters;
  const asked: RunStatus[] | undefined =
    status === 'completed-or-failed' ? ['completed', 'failed'] : status && [status];
  const ended: RunStatus[] = ['completed', 'failed', 'interrupted', 'expired'];
  const possible: RunStatus[] | undefined = verdictsOf(filters)
    ? ['completed']
    : (endedSince ?? endedUntil)
      ? ended
      : undefined;
  return possible?.filter((each) => asked?.includes(each) ?? true) ?? asked;
}

export const listQuery = queriesOn([runsView, revisionsView, timeline], {
  listRuns({ views, caller }, filters) {
    const { agent, revision, mode, tool, criterion, endedSince, endedUntil } = filters;
    const where = {
      agent: inReach(caller, agent),
      revision,
      mode,
      case: filters.case,
      status: statusesOf(filters),
      source: sourcesOf(filters),
      verdict: verdictsOf(filters),
      ...(criterion === undefined ? { tool } : { missed: criterion.split(',').map((id) => missWith(id, tool)) }),
    };
    const requested = positionsWithin(views, filters);
    const ended = positionsWithin(views, { since: endedSince, until: endedUntil });
    const endedWithin = ({ finishedAt = '' }: { finishedAt?: string }): boolean =>
      finishedAt >= (endedSince ?? '') && finishedAt <= (endedUntil ?? finishedAt);
    const query = {
      where,
      after: requested.after,
      before: Math.min(requested.before, ended.before),
      changedAfter: ended.after,
      accepts: endedWithin,
    };
    return listPage(views, runList, filters, query, (run) =>
      Object.assign(presentRun(views, run), { issues: severitiesOf(run) ?? null, unjudged: run.verdict === UNJUDGED }),
    );
  },
});
