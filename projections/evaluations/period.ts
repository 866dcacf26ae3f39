import type { Change, Period, PeriodFigures } from '#libs/api/routes/audit/postmortem';
import { pacer } from '#libs/clock/pacing';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import { Mode, otherMode } from '#libs/domain/agents/settings';
import { type Evaluation, evaluations, totals } from '#libs/domain/evaluations/state';
import { add, issueTally, type Tally } from '#libs/domain/evaluations/tally';
import { criteriaOfRevision } from '#libs/domain/evaluations/totals';
import type { Event } from '#libs/domain/kernel/event';
import { recorded } from '#libs/domain/kernel/state';
import { findRevision } from '#libs/domain/revisions/state';
import { isProduction } from '#libs/domain/runs/state';
import type { ViewContext } from '#libs/projection-runner/query';
import { allEntriesMatching } from '#projections/timeline/entries';
import { presentIssues } from './present-figures.js';
import { runsWithin } from './windows.js';

/** Counts the runs that started in a post-mortem's period. */
class PeriodCounter {
  private readonly started = { live: 0, 'dry-run': 0 };
  private readonly ended: Record<Mode, Tally> = { live: {}, 'dry-run': {} };

  constructor(private readonly criteria: ManifestCriterion[]) {}

  count({ mode, end, missed }: Evaluation): void {
    this.started[mode]++;
    if (end?.outcome !== 'completed' && end?.outcome !== 'failed') return;
    const failed = Number(end.outcome === 'failed');
    this.ended[mode] = add(this.ended[mode], { runs: 1, failed, ...issueTally(missed, this.criteria) });
  }

  figures(): PeriodFigures & Pick<Period, 'byMode'> {
    const { started, ended } = this;
    const inMode = (mode: Mode): PeriodFigures => this.present(started[mode], ended[mode]);
    return {
      ...this.present(started.live + started['dry-run'], add(ended.live, ended['dry-run'])),
      byMode: { live: inMode('live'), 'dry-run': inMode('dry-run') },
    };
  }

  private present(runs: number, tally: Tally): PeriodFigures {
    const { runs: ended = 0, failed = 0 } = tally;
    const failureRate = ended === 0 ? null : failed / ended;
    return { runs, completed: ended - failed, failed, failureRate, ...presentIssues(tally, this.criteria) };
  }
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

/** The part of a window for which one revision was active. `after` and `before` are exclusive positions. */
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
  const own = all.filter(({ revision }) => revision === span.revision);
  const next = own[own.indexOf(span) + 1];
  const from = Date.parse((span === own[0] ? all[0]! : span).since);
  return [from, next ? Date.parse(next.since) - 1 : Date.parse(all.at(-1)!.until)];
}

/** A run counts where it started, since that is what pinned it. A reported one goes by the time that it gives. */
export async function measurePeriod(context: ViewContext, span: Span, all: Span[]): Promise<Period> {
  const { views } = context;
  const { agent, revision, since, until } = span;
  const counter = new PeriodCounter(criteriaOfRevision(views, findRevision(views, agent, revision)));
  for await (const entries of allEntriesMatching(context, { agent, type: 'RunStarted' }, span)) {
    for (const { data } of entries as Event<'RunStarted'>[]) {
      if (isProduction(data)) counter.count(recorded(views, evaluations, [data.run]));
    }
  }
  const pace = pacer();
  const [from, to] = reportedDuring(span, all);
  for (const sums of Mode.options.flatMap((mode) => views.get(totals, [agent, revision, mode]) ?? [])) {
    if (sums.longestReported === undefined) continue;
    for (const run of runsWithin(views, sums, from, to + sums.longestReported)) {
      const startedAt = Date.parse(run.startedAt);
      if (run.reported && startedAt >= from && startedAt <= to) counter.count(run);
      await pace();
    }
  }
  return { revision, since, until, ...counter.figures() };
}
