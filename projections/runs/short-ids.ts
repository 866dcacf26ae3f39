import { type Caller, sees } from '#libs/domain/access/caller';
import type { Fold } from '#libs/domain/kernel/fold';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type RecordReader, table } from '#libs/domain/kernel/state';
import { findRun, noSuchRun } from '#libs/domain/runs/state';
import { shortId } from '#libs/wording/words';

export const shortIds = table<[short: string], string[]>('short_run_ids');

export const shortIdFold: Fold = {
  RunRequested(state, { data: { run } }) {
    state.put(shortIds, [shortId(run)], [...(state.get(shortIds, [shortId(run)]) ?? []), run]);
  },
};

/** A run out of the caller's reach is neither found, nor makes another's short id ambiguous. */
export function fullRunId(state: RecordReader, caller: Caller, short: string): string {
  const ids = (state.get(shortIds, [short.toLowerCase()]) ?? []).filter((id) => sees(caller, findRun(state, id).agent));
  if (ids.length > 1)
    throw new Refusal('ambiguous-id', `More than one run's id ends in ${short}: ${ids.join(', ')}. Give the whole id.`);
  if (!ids[0]) throw noSuchRun(short);
  return ids[0];
}
