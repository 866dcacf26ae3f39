import type { auditEvents } from '../audit/events.js';
import { files } from '../files/state.js';
import { findVersion, type Revision, type Version } from '../revisions/state.js';
import { changesNothing, type Fold } from './fold.js';
import { Refusal } from './refusal.js';
import type { Seal } from './sealed.js';
import { type RecordReader, table } from './state.js';

export const erasedSeals = table<[seal: Seal], true>('erased_seals');
export const lastErasure = table<[], number>('last_erasure');

export const auditFold: Fold<keyof typeof auditEvents> = {
  // Every read asks for it, and only a record that exists stays in the cache.
  LogStarted: (state) => state.put(lastErasure, [], 0),
  ContentErased(state, { data, position }) {
    for (const seal of data.seals) state.put(erasedSeals, [seal], true);
    state.put(lastErasure, [], position);
  },
  LogRestored: changesNothing,
};

/** The position of the latest erasure, or 0 if there has been none. */
export function lastErasureIn(state: RecordReader): number {
  return state.get(lastErasure, []) ?? 0;
}

export function isErased(state: RecordReader, seal: Seal): boolean {
  return lastErasureIn(state) > 0 && state.get(erasedSeals, [seal]) === true;
}

export function hasWholeFile(state: RecordReader, id: string): boolean {
  return state.get(files, [id])?.chunks.every((chunk) => !isErased(state, chunk)) ?? false;
}

/** What a run of this version reads: its configuration and the chunks of its files. */
export function piecesOf(state: RecordReader, { config, manifest }: Version): Seal[] {
  return [config, ...manifest.files.flatMap((id) => state.get(files, [id])?.chunks ?? [])];
}

/** By default in its latest version. */
export function isIntact(state: RecordReader, revision: Revision, version?: number): boolean {
  if (lastErasureIn(state) === 0) return true;
  return !piecesOf(state, findVersion(state, revision, version)).some((seal) => isErased(state, seal));
}

/** `action` completes "so it cannot …". */
export function requireIntact(state: RecordReader, revision: Revision, action: string, version?: number): void {
  if (isIntact(state, revision, version)) return;
  const { number } = revision;
  throw new Refusal(
    'content-erased',
    isErased(state, findVersion(state, revision, version).config)
      ? `The configuration of revision ${number} was erased, so it cannot ${action}. Save a whole configuration in a draft.`
      : `A file of revision ${number} was erased, so it cannot ${action}. Upload the file again, or save a draft without it.`,
  );
}
