import { diffArrays } from 'diff/lib/diff/array.js';
import { mostEdits } from './diff.js';

/** Without their line ends: whoever gives a line one, or another kind, has not written it. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function sharedWith(lines: string[], others: string[]): number[] {
  const known = new Set(others);
  return lines.map((_, index) => index).filter((index) => known.has(lines[index]!));
}

/** For each later line that was there before, its index among the earlier lines. `share` is of the usual effort. */
export function keptLines(earlier: string[], later: string[], share = 1): Map<number, number> {
  // Lines that only one side has cannot match, and leaving them out makes even a rewrite quick.
  const [from, to] = [sharedWith(earlier, later), sharedWith(later, earlier)];
  const parts = diffArrays(
    from.map((index) => earlier[index]),
    to.map((index) => later[index]),
    { maxEditLength: Math.ceil(mostEdits(from.length + to.length) * share) },
  );
  if (!parts) {
    const places = new Map(earlier.map((line, index) => [line, index]));
    return new Map(to.map((index) => [index, places.get(later[index]!)!]));
  }
  const kept = new Map<number, number>();
  let [left, right] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (let offset = 0; !added && !removed && offset < count; offset++)
      kept.set(to[right + offset]!, from[left + offset]!);
    if (!added) left += count;
    if (!removed) right += count;
  }
  return kept;
}

/** The same as a function. It compares only what lies between the first change and the last. */
export function earlierPlaces(earlier: string[], later: string[]): (at: number) => number | undefined {
  const shorter = Math.min(earlier.length, later.length);
  let [head, tail] = [0, 0];
  while (head < shorter && earlier[head] === later[head]) head++;
  while (head + tail < shorter && earlier.at(-1 - tail) === later.at(-1 - tail)) tail++;
  const between = keptLines(earlier.slice(head, earlier.length - tail), later.slice(head, later.length - tail));
  return (at) => {
    if (at < head) return at;
    if (at >= later.length - tail) return at + earlier.length - later.length;
    const place = between.get(at - head);
    return place === undefined ? undefined : head + place;
  };
}
