import { LIMITS } from '#libs/configuration/limits';
import { inReach } from '#libs/domain/access/caller';
import { sealed, wasErased } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { revisingAction } from '#libs/domain/proposals/actions';
import { interruptingAction } from '#libs/domain/runs/ending';
import { RunSource } from '#libs/domain/runs/events';
import { findRun, isProduction, type StepBatch, stepBatches } from '#libs/domain/runs/state';
import { listPage, Page, pageSize } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { presentRun } from './present.js';
import { runList, runsView } from './projection.js';

/** A step's cursor names its batch and its place in it, so that a page starts without a search. */
function* stepsAfter(
  state: RecordReader,
  run: string,
  cursor: number,
): Generator<{ batch: StepBatch; offset: number; cursor: number }, void> {
  let batch = state.get(stepBatches, [run, Math.max(0, Math.floor(cursor / LIMITS.listItems))]);
  for (; batch; batch = state.get(stepBatches, [run, batch.first + batch.count])) {
    for (let offset = 0; offset < batch.count; offset++) {
      const own = batch.first * LIMITS.listItems + offset;
      if (own > cursor) yield { batch, offset, cursor: own };
    }
  }
}

function sourcesOf(named: RunSource | undefined, group: string | undefined): RunSource | RunSource[] | undefined {
  if (group === undefined) return named;
  return (named ? [named] : RunSource.options).filter(
    (source) => (isProduction({ source }) ? 'production' : source) === group,
  );
}

export const runQueries = [
  ...queriesOn([runsView, revisionsView], {
    getRun({ views, caller }, input) {
      const run = findRun(views, input.run);
      return {
        ...presentRun(views, run),
        erased: { input: wasErased(run.input), output: wasErased(run.output) },
        actions: { interrupt: interruptingAction(caller, run), revise: revisingAction(caller, run) },
      };
    },
  }),
  ...queriesOn([runsView, revisionsView, timeline], {
    listRuns({ views, caller }, { agent, revision, status, source, group, tool, ...rest }) {
      const where = {
        agent: inReach(caller, agent),
        revision,
        status,
        source: sourcesOf(source, group),
        tool,
        case: rest.case,
      };
      return listPage(views, runList, rest, { where, ...positionsWithin(views, rest) }, (run) =>
        presentRun(views, run),
      );
    },
  }),
  ...queriesOn([runsView], {
    listSteps({ views }, { run, ...paging }) {
      const rows = [];
      for (const { batch, offset, cursor } of stepsAfter(views, findRun(views, run).id, Number(paging.cursor ?? -1))) {
        const item = {
          index: batch.first + offset,
          time: batch.time,
          step: sealed(batch.steps, (steps: unknown[]) => steps[offset]),
        };
        if (rows.push({ cursor, item }) > pageSize(paging)) break;
      }
      return new Page(rows, paging);
    },
  }),
];
