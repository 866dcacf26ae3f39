import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Period } from '#libs/api/routes/postmortem';
import type { Event } from '#libs/domain/events';
import { findRun, isProduction, type Run } from '#libs/domain/runs/state';
import type { QueryContext } from '../bus/endpoint.js';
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
  let [runs, completed, failed] = [0, 0, 0];
  for await (const batch of productionRuns(context, span)) {
    for (const run of batch) {
      runs += 1;
      if (run.status === 'completed') completed += 1;
      if (run.status === 'failed') failed += 1;
    }
  }
  const { revision, since, until } = span;
  const failureRate = completed + failed === 0 ? null : failed / (completed + failed);
  return { revision, since, until, runs, completed, failed, failureRate };
}
