import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import type { ListedRun } from '#libs/api/routes/runs';
import { inReach } from '#libs/domain/access/caller';
import type { LabelKind } from '#libs/domain/kernel/labels';
import type { Seal, Sealable } from '#libs/domain/kernel/sealed';
import { RunSource, RunStatus } from '#libs/domain/runs/events';
import { isProduction, type Run } from '#libs/domain/runs/state';
import type { ListQuery } from '#libs/projection-runner/list-index';
import type { Hints } from '#libs/projection-runner/list-planner';
import { Page, sliceOf } from '#libs/projection-runner/page';
import type { ViewContext } from '#libs/projection-runner/query';
import type { Listed, Snapshot } from '#libs/projection-runner/snapshot';
import type { Slice } from '#libs/projection-runner/statements';
import { revisionsView } from '#projections/revisions/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { SEVERITY_SETS, severitiesOf, UNJUDGED } from './judging.js';
import { lateEndsWithin, PROMPT_MILLISECONDS } from './late-ends.js';
import { presentRun } from './present.js';
import { missWith, runList, runsView } from './projection.js';
import type { RecalledRun } from './recall.js';

type Filters = InputOf<Routes['listRuns']>;
type Part = Omit<ListQuery<'lateEnd'>, 'where'>;

function sourcesOf({ source: named, group }: Filters): RunSource | RunSource[] | undefined {
  if (group === undefined) return named;
  return (named ? [named] : RunSource.options).filter(
    (source) => (isProduction({ source }) ? 'production' : source) === group,
  );
}

export function verdictsOf({ issues, criterion, evaluated }: Filters): string[] | undefined {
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

/** What a list of runs needs of the server, since a view has no key, and no later erasure than its position. */
export interface LabelFinder {
  hashOf(kind: LabelKind, text: string): string;
  isErased(seal: Seal): boolean;
  isForgotten(run: string): boolean;
}

const LABEL_SEALS = { conversation: 'conversation', user: 'user', traceId: 'traceId', tag: 'tags' } as const;

export const LIST_VIEWS = [runsView, revisionsView, timeline];

export function listRuns(
  { views, caller }: ViewContext,
  filters: Filters,
  finder: LabelFinder,
): Page<Sealable<ListedRun>> {
  const { agent, revision, mode, tool, criterion, endedSince, endedUntil } = filters;
  const labels = (Object.keys(LABEL_SEALS) as LabelKind[]).filter((kind) => filters[kind] !== undefined);
  const where = {
    ...Object.fromEntries(labels.map((kind) => [kind, finder.hashOf(kind, filters[kind]!)])),
    agent: inReach(caller, agent),
    revision,
    mode,
    case: filters.case,
    status: statusesOf(filters),
    source: sourcesOf(filters),
    verdict: verdictsOf(filters),
    ...(criterion === undefined ? { tool } : { missed: criterion.split(',').map((id) => missWith(id, tool)) }),
  };
  const accepts = ({ id, finishedAt = '', labels: own }: Run): boolean =>
    finishedAt >= (endedSince ?? '') &&
    finishedAt <= (endedUntil ?? finishedAt) &&
    !labels.some((kind) => finder.isErased(own!.seals[LABEL_SEALS[kind]]!) || finder.isForgotten(id));

  const slice = sliceOf(filters, positionsWithin(views, filters));
  const bounds = boundsOn('ended', endedSince, endedUntil);
  const found: Listed<RecalledRun>[] = [];
  for (const part of partsOf(views, filters, slice)) {
    const limit = slice.limit - found.length;
    if (limit > 0) found.push(...views.list(runList, { ...part, where, bounds, accepts, limit }));
  }
  const rows = found.map(({ position, record: run }) => ({
    cursor: position,
    item: Object.assign(presentRun(views, run), {
      issues: severitiesOf(run) ?? null,
      unjudged: run.verdict === UNJUDGED,
    }),
  }));
  return new Page(rows, filters);
}

export function boundsOn<Column extends string>(
  column: Column,
  since?: string,
  until?: string,
): Hints<Column>['bounds'] {
  if (since === undefined && until === undefined) return undefined;
  return [column, since ? Date.parse(since) : -Infinity, until ? Date.parse(until) : Infinity];
}

/** Where the runs that ended in a window stand, in the list's order: about its positions, and anywhere after them. */
export function partsOf(views: Snapshot, { endedSince, endedUntil }: Filters, slice: Required<Slice>): Part[] {
  const changedAfter = positionsWithin(views, { since: endedSince }).after;
  if (endedUntil === undefined) return [{ ...slice, changedAfter }];
  const until = Date.parse(endedUntil);
  const { before } = positionsWithin(views, { until: new Date(until + PROMPT_MILLISECONDS).toISOString() });
  const within = { column: 'lateEnd', ranges: lateEndsWithin(endedSince ?? '', endedUntil) } as const;
  const parts: Part[] = [
    { ...slice, before: Math.min(slice.before, before), changedAfter },
    { ...slice, after: Math.max(slice.after, before - 1), within },
  ];
  return slice.descending ? parts.reverse() : parts;
}
