import type { Fold } from '#libs/domain/kernel/fold';
import { type Table, update } from '#libs/domain/kernel/state';
import { type Run, runs } from '#libs/domain/runs/state';

export interface TaggedRun extends Run {
  lostTags?: true;
}

const taggedRuns = runs as Table<[id: string], TaggedRun>;

/** Takes a run whose tags were erased out of their index. A list by tag would else pass over all that retention has erased. */
export const lostTagsFold: Fold = {
  ContentErased(state, { data }) {
    const erased = new Set<string | undefined>(data.seals);
    for (const id of data.runs ?? [])
      if (erased.has(state.get(runs, [id])?.labels?.seals.tags)) update(state, taggedRuns, [id], { lostTags: true });
  },
};
