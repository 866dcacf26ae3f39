import { diffArrays } from 'diff/lib/diff/array.js';
import { mostEdits } from './diff.js';

/** Without their line ends: whoever gives a line one, or another kind, has not written it. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function sharedWith(lines: string[], others: string[]): number[] {
  const known = new Set(others);
  return lines.flatMap((line, index) => (known.has(line) ? index : []));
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
