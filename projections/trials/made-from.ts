import type { Snapshot } from '#libs/projection-runner/snapshot';
import { examplesFromRun, runsOfExample } from './projection.js';

/** What trials made of some runs, and so may quote them: the positions of examples, and the runs of those. */
export function madeFrom(views: Snapshot, runs: string[]): { positions: number[]; runs: string[] } {
  const examples = runs.flatMap((run) => views.list(examplesFromRun, { where: { run }, limit: views.position + 1 }));
  return {
    positions: examples.map(({ position }) => position),
    runs: examples.flatMap(({ record: { trial, index } }) => views.get(runsOfExample, [trial, index]) ?? []),
  };
}
