import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Period } from '#libs/api/routes/postmortem';
import { evaluations } from '#libs/domain/evaluations/state';
import { add, issueTally, type Tally } from '#libs/domain/evaluations/tally';
import { criteriaOfRevision } from '#libs/domain/evaluations/totals';
import type { Event } from '#libs/domain/events';
import { findRevision } from '#libs/domain/revisions/state';
import { findRun, isProduction, type Run } from '#libs/domain/runs/state';
import type { QueryContext } from '../bus/endpoint.js';
import { presentIssues } from '../evaluations/present-figures.js';
import { entriesMatching } from '../events/read.js';

const RUNS_AT_ONCE = 500;

/** The part of a window for which one revision was active. `after` and `before` are exclusive positions. */
export interface Span {
  agent: string;
  revision: number;
  after: number;
  before: number;
  since: string;
  until: string;
}

async function* productionRuns(context: QueryContext, { agent, after, before }: Span): AsyncGenerator<Run[], void> {
  for (let from: number | undefined = after; from !== undefined; await nextTurn()) {
    const slice = { after: from, before, limit: RUNS_AT_ONCE };
    const starts = (await entriesMatching(context, { agent, type: 'RunStarted' }, slice)) as Event<'RunStarted'>[];
    yield starts.filter(({ data }) => isProduction(data)).map(({ data }) => findRun(context.views, data.run));
    from = starts[RUNS_AT_ONCE - 1]?.position;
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
