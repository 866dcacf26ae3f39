import { diffArrays } from 'diff';

/** The cost of a minimal diff is quadratic in its length. */
const MOST_MOVED_LINES = 1000;

/** With their line ends, so that a line that only gains one counts as changed, as in git. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function sharedWith(lines: string[], others: string[]): number[] {
  const known = new Set(others);
  return lines.flatMap((line, index) => (known.has(line) ? index : []));
}

/** For each later line that was there before, its index among the earlier lines. */
export function keptLines(earlier: string[], later: string[]): Map<number, number> {
  // Lines that only one side has cannot match, and leaving them out makes even a rewrite quick.
  const [from, to] = [sharedWith(earlier, later), sharedWith(later, earlier)];
  const parts = diffArrays(
    from.map((index) => earlier[index]),
    to.map((index) => later[index]),
    { maxEditLength: MOST_MOVED_LINES },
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
