import type { Change, Period, PeriodFigures } from '#libs/api/routes/audit/postmortem';
import { pacer } from '#libs/clock/pacing';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import { Mode, otherMode } from '#libs/domain/agents/settings';
import { type Evaluation, evaluations, totals } from '#libs/domain/evaluations/state';
import { add } from '#libs/domain/evaluations/tally';
import { criteriaOfRevision } from '#libs/domain/evaluations/totals';
import type { Event } from '#libs/domain/kernel/event';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { findRevision } from '#libs/domain/revisions/state';
import { isProduction } from '#libs/domain/runs/state';
import type { ViewContext } from '#libs/projection-runner/query';
import { allEntriesMatching } from '#projections/timeline/entries';
import { presentIssues } from './present-figures.js';
import { endedTally, NONE_STARTED, type Started, stints, stintWhen } from './stints.js';
import { runsWithin } from './windows.js';

function figuresOf({ runs, ended }: Started, criteria: ManifestCriterion[]): PeriodFigures {
  const { runs: all = 0, failed = 0 } = ended;
  const failureRate = all === 0 ? null : failed / all;
  return { runs, completed: all - failed, failed, failureRate, ...presentIssues(ended, criteria) };
}

/** Of the runs in these stints, or parts of stints, of one revision. */
export function presentStarted(
  state: RecordReader,
  { agent, revision }: Pick<Span, 'agent' | 'revision'>,
  parts: Record<Mode, Started>[],
): PeriodFigures & Pick<Period, 'byMode'> {
  const criteria = criteriaOfRevision(state, findRevision(state, agent, revision));
  const inModes = (...modes: Mode[]): PeriodFigures => {
    const all = parts.flatMap((part) => modes.map((mode) => part[mode]));
    const sum = all.reduce((one, other) => ({ runs: one.runs + other.runs, ended: add(one.ended, other.ended) }));
    return figuresOf(sum, criteria);
  };
  return { ...inModes(...Mode.options), byMode: { live: inModes('live'), 'dry-run': inModes('dry-run') } };
}

/** The two sides of a change, in one mode: the agent's at the change, unless the other has runs on more sides. */
export function sidesInOneMode(
  { before, after }: Pick<Change, 'before' | 'after'>,
  atChange: Mode,
): Pick<Change, 'mode' | 'before' | 'after'> {
  const weightOf = (mode: Mode): number =>
    2 * Math.sign(after.byMode[mode].runs) + Math.sign(before?.byMode[mode].runs ?? 0);
  const mode = weightOf(otherMode(atChange)) > weightOf(atChange) ? otherMode(atChange) : atChange;
  const narrowed = (period: Period): Period => ({ ...period, ...period.byMode[mode] });
  return { mode, before: before && narrowed(before), after: narrowed(after) };
}

/** The part of a window for which one revision was active, or the candidate. `after` and `before` are exclusive positions. */
export interface Span {
  agent: string;
  revision: number;
  after: number;
  before: number;
  since: string;
  until: string;
}

/**
 * When the reported runs of a span started, in inclusive milliseconds. The spans of one revision divide the whole
 * window among them, so a stale run counts in its revision's last span before it.
 */
function reportedDuring(span: Span, all: Span[]): [from: number, to: number] {
  const own = all.filter(({ revision }) => revision === span.revision).sort((one, other) => one.after - other.after);
  const next = own[own.indexOf(span) + 1];
  const from = span === own[0] ? Math.min(...all.map(({ since }) => Date.parse(since))) : Date.parse(span.since);
  return [from, next ? Date.parse(next.since) - 1 : Math.max(...all.map(({ until }) => Date.parse(until)))];
}

/** The sums of its stint, if those are of just the runs that started in this time. */
function summed(state: RecordReader, span: Span, from: number, to: number): Record<Mode, Started> | undefined {
  const { agent, revision, after } = span;
  const stint =
    state.get(stints, [agent, revision, after]) ?? stintWhen(state, span, ({ position }) => position <= after);
  const earlier = stint.previous === undefined ? undefined : state.get(stints, [agent, revision, stint.previous]);
  const isWithin = (time: string | undefined): boolean => !time || (Date.parse(time) >= from && Date.parse(time) <= to);
  const reachesIn = earlier?.last !== undefined && Date.parse(earlier.last) >= from;
  return isWithin(stint.first) && isWithin(stint.last) && !reachesIn ? stint.byMode : undefined;
}

async function counted(context: ViewContext, span: Span, from: number, to: number): Promise<Record<Mode, Started>> {
  const { views } = context;
  const { agent, revision } = span;
  const byMode = { ...NONE_STARTED };
  const pace = pacer();
  function count(run: Evaluation): Promise<void> | undefined {
    const { runs, ended } = byMode[run.mode];
    byMode[run.mode] = { runs: runs + 1, ended: add(ended, endedTally(views, run)) };
    return pace();
  }
  for await (const entries of allEntriesMatching(context, { agent, type: 'RunStarted' }, span)) {
    for (const { data } of entries as Event<'RunStarted'>[]) {
      if (isProduction(data) && data.revision === revision) await count(recorded(views, evaluations, [data.run]));
    }
  }
  for (const sums of Mode.options.flatMap((mode) => views.get(totals, [agent, revision, mode]) ?? [])) {
    if (sums.longestReported === undefined) continue;
    for (const run of runsWithin(views, sums, from, to + sums.longestReported)) {
      const startedAt = Date.parse(run.startedAt);
      await (run.reported && startedAt >= from && startedAt <= to ? count(run) : pace());
    }
  }
  return byMode;
}

/** A run counts where it started, since that is what pinned it. A reported one goes by the time that it gives. */
export async function measurePeriod(context: ViewContext, span: Span, all: Span[]): Promise<Period> {
  const { revision, since, until } = span;
  const [from, to] = reportedDuring(span, all);
  const byMode = summed(context.views, span, from, to) ?? (await counted(context, span, from, to));
  return { revision, since, until, ...presentStarted(context.views, span, [byMode]) };
}
