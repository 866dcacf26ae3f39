import type { Period } from '#libs/api/routes/audit/postmortem';
import { evaluations } from '#libs/domain/evaluations/state';
import { criteriaOfRevision } from '#libs/domain/evaluations/totals';
import type { Event } from '#libs/domain/kernel/event';
import { recorded } from '#libs/domain/kernel/state';
import { findRevision } from '#libs/domain/revisions/state';
import { isProduction } from '#libs/domain/runs/state';
import { PeriodCounter } from '#projections/evaluations/period';
import { allEntriesMatching } from '#projections/timeline/entries';
import type { QueryContext } from '../../platform/bus/endpoint.js';

/** The part of a window for which one revision was active. `after` and `before` are exclusive positions. */
export interface Span {
  agent: string;
  revision: number;
  after: number;
  before: number;
  since: string;
  until: string;
}

/** A run counts where it started, since that is what pinned it. */
export async function measurePeriod(context: QueryContext, span: Span): Promise<Period> {
  const { views } = context;
  const { agent, revision, since, until } = span;
  const counter = new PeriodCounter(criteriaOfRevision(views, findRevision(views, agent, revision)));
  for await (const entries of allEntriesMatching(context, { agent, type: 'RunStarted' }, span)) {
    for (const { data } of entries as Event<'RunStarted'>[]) {
      if (isProduction(data)) counter.count(recorded(views, evaluations, [data.run]));
    }
  }
  return { revision, since, until, ...counter.figures() };
}
