import { count } from './words.js';

interface PersonErasure {
  runs?: number;
  pieces: number;
  sharedWith: number[];
  inUse?: { kind: string; id: string }[];
  outOfReach?: string[];
}

/** What the erasure of a user or a conversation came to, a sentence a line. */
export function personErased({ runs = 0, pieces, sharedWith, inUse = [], outOfReach = [] }: PersonErasure): string[] {
  const isEmpty = runs + pieces + inUse.length === 0;
  return [
    isEmpty
      ? 'Nothing was left under that id. It must match exactly, so check its spelling.'
      : `Erased ${count(pieces, 'piece')}, and ${count(runs, 'run')} whole.`,
    ...(sharedWith.length > 0 ? [`Other events shared a piece, and lost it too: ${sharedWith.join(', ')}.`] : []),
    ...inUse.map(({ kind, id }) => `Still in use by ${kind} ${id}. That part is erased when the use ends.`),
    ...outOfReach.map((what) => `Out of reach: ${what}.`),
  ];
}
