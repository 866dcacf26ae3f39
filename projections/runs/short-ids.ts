import { type Caller, sees } from '#libs/domain/access/caller';
import type { Event } from '#libs/domain/kernel/event';
import type { Fold } from '#libs/domain/kernel/fold';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type RecordReader, type Records, table } from '#libs/domain/kernel/state';
import { findRun, noSuchRun } from '#libs/domain/runs/state';
import { shortId } from '#libs/wording/words';

/**
 * Short ids are random, so one index of them all would have each commit write a page for each run, which slowed
 * commands by a tenth. Kept by blocks of positions, they share pages, and a look-up reads once for each block.
 */
const BLOCK = 8192;

export const shortIds = table<[block: number, short: string], string[]>('short_run_ids');

function noteId(state: Records, { position, data: { run } }: Event<'RunRequested' | 'RunReported'>): void {
  const key: [number, string] = [Math.floor(position / BLOCK), shortId(run)];
  state.put(shortIds, key, [...(state.get(shortIds, key) ?? []), run]);
}

export const shortIdFold: Fold = { RunRequested: noteId, RunReported: noteId };

/** A run out of the caller's reach is neither found, nor makes another's short id ambiguous. */
export function fullRunId(views: RecordReader & { position: number }, caller: Caller, short: string): string {
  const ids = Array.from({ length: Math.floor(views.position / BLOCK) + 1 })
    .flatMap((_, block) => views.get(shortIds, [block, short.toLowerCase()]) ?? [])
    .filter((id) => sees(caller, findRun(views, id).agent));
  if (ids.length > 1)
    throw new Refusal('ambiguous-id', `More than one run's id ends in ${short}: ${ids.join(', ')}. Give the whole id.`);
  if (!ids[0]) throw noSuchRun(short);
  return ids[0];
}
