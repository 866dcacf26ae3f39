import { isErased } from '../kernel/erased.js';
import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table } from '../kernel/state.js';
import type { fileEvents } from './events.js';

export interface StoredFile {
  id: string;
  bytes: number;
  chunks: Seal[];
}

export const files = table<[id: string], StoredFile>('files');

export const fileFold: Fold<keyof typeof fileEvents> = {
  FileStored(state, { data: { file: id, bytes }, seals }) {
    const chunks = Object.keys(seals).flatMap((_, index) => seals[`chunk${index}`] ?? []);
    state.put(files, [id], { id, bytes, chunks });
  },
};

export function hasWholeFile(state: RecordReader, id: string): boolean {
  return state.get(files, [id])?.chunks.every((chunk) => !isErased(state, chunk)) ?? false;
}
