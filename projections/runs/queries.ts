import { LIMITS } from '#libs/configuration/limits';
import { sealed, wasErased } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { revisingAction } from '#libs/domain/proposals/actions';
import { interruptingAction } from '#libs/domain/runs/ending';
import { findRun, type StepBatch, stepBatches } from '#libs/domain/runs/state';
import { Page, pageSize } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { presentRun } from './present.js';
import { runsView } from './projection.js';

/** A step's cursor names its batch and its place in it, so that a page starts without a search. */
function* stepsAfter(
  state: RecordReader,
  run: string,
  cursor: number,
): Generator<{ batch: StepBatch; offset: number; cursor: number }, void> {
  let batch = state.get(stepBatches, [run, Math.max(0, Math.floor(cursor / LIMITS.listItems))]);
  // A transcript that was read from spans is a first batch of any length.
  batch ??= state.get(stepBatches, [run, 0]);
  for (; batch; batch = state.get(stepBatches, [run, batch.first + batch.count])) {
    for (let offset = 0; offset < batch.count; offset++) {
      const own = batch.first * LIMITS.listItems + offset;
      if (own > cursor) yield { batch, offset, cursor: own };
    }
  }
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
