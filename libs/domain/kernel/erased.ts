import type { Fold } from './fold.js';
import type { Seal } from './sealed.js';
import { type RecordReader, table } from './state.js';

export const erasedSeals = table<[seal: Seal], true>('erased_seals');
export const lastErasure = table<[], number>('last_erasure');

export const erasureFold: Fold = {
  // Every read asks for it, and only a record that exists stays in the cache.
  LogStarted: (state) => state.put(lastErasure, [], 0),
  ContentErased(state, { data, position }) {
    for (const seal of data.seals) state.put(erasedSeals, [seal], true);
    // Pieces that were never stored are in no cache, and leave nothing to clear.
    if (!data.unstored || lastErasureIn(state) === 0) state.put(lastErasure, [], position);
  },
};

/** The position of the latest erasure, or 0 if there has been none. */
export function lastErasureIn(state: RecordReader): number {
  return state.get(lastErasure, []) ?? 0;
}

export function isErased(state: RecordReader, seal: Seal): boolean {
  return lastErasureIn(state) > 0 && state.get(erasedSeals, [seal]) === true;
}
