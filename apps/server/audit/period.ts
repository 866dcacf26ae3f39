import type { Period } from '#libs/api/routes/postmortem';
import { evaluations } from '#libs/domain/evaluations/state';
import { add, issueTally, type Tally } from '#libs/domain/evaluations/tally';
import { criteriaOfRevision } from '#libs/domain/evaluations/totals';
import type { Event } from '#libs/domain/events';
import { findRevision } from '#libs/domain/revisions/state';
import { findRun, isProduction, type Run } from '#libs/domain/runs/state';
import type { QueryContext } from '../bus/endpoint.js';
import { presentIssues } from '../evaluations/present-figures.js';
import { allEntriesMatching } from '../events/read.js';

/** The part of a window for which one revision was active. `after` and `before` are exclusive positions. */
export interface Span {
  agent: string;
  revision: number;
  after: number;
  before: number;
  since: string;
  until: string;
}

async function* productionRuns(context: QueryContext, span: Span): AsyncGenerator<Run[], void> {
  for await (const entries of allEntriesMatching(context, { agent: span.agent, type: 'RunStarted' }, span)) {
    const starts = entries as Event<'RunStarted'>[];
    yield starts.filter(({ data }) => isProduction(data)).map(({ data }) => findRun(context.views, data.run));
  }
}

/** A run counts where it started, since that is what pinned it. */
export async function measurePeriod(context: QueryContext, span: Span): Promise<Period> {
  const { views } = context;
  const criteria = criteriaOfRevision(views, findRevision(views, span.agent, span.revision));
  let [runs, completed, failed] = [0, 0, 0];
  let issues: Tally = {};
  for await (const batch of productionRuns(context, span)) {
    for (const run of batch) {
      runs += 1;
      if (run.status === 'completed') completed += 1;
      if (run.status === 'failed') failed += 1;
      if (criteria.length > 0) issues = add(issues, issueTally(views.get(evaluations, [run.id])?.missed, criteria));
    }
  }
  const { revision, since, until } = span;
  const failureRate = completed + failed === 0 ? null : failed / (completed + failed);
  return { revision, since, until, runs, completed, failed, failureRate, ...presentIssues(issues, criteria) };
}
