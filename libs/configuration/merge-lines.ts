import { diffIndices } from 'node-diff3';
import { keptLines } from './line-origins.js';

export interface Three<Value> {
  base: Value;
  mine: Value;
  theirs: Value;
}

/** One side puts `lines` in place of the base's, from `start` up to `end`. */
interface Hunk {
  side: 'mine' | 'theirs';
  start: number;
  end: number;
  lines: string[];
}

/** Lines of the base, and what each side made of them. */
type Region = Three<string[]> & { start: number };

/** `settle` gives the lines that stand where both sides changed the same ones. `line` counts in the base, from 1. */
export function mergeLines(
  texts: Three<string>,
  share: number,
  settle: (sides: Three<string[]>, line: number) => string[],
): string {
  const split = (text: string): string[] => text.split(lineEndOf(text));
  const base = split(texts.base);
  const hunks = (['mine', 'theirs'] as const).flatMap((side) => hunksOf(side, base, split(texts[side]), share));
  // A tie goes by the text, so that it does not matter which side is whose.
  const byText = (left: Hunk, right: Hunk): number => (left.lines.join('\n') < right.lines.join('\n') ? -1 : 1);
  hunks.sort((left, right) => left.start - right.start || left.end - right.end || byText(left, right));

  const parts: string[][] = [];
  let at = 0;
  for (const region of regionsOf(base, hunks)) {
    parts.push(base.slice(at, region.start), agreed(region) ?? settle(region, region.start + 1));
    at = region.start + region.base.length;
  }
  const lineEnd = lineEndOf(lineEndOf(texts.mine) === lineEndOf(texts.base) ? texts.theirs : texts.mine);
  return [...parts, base.slice(at)].flat().join(lineEnd);
}

/** An editor that changes every line's end has changed no line. */
function lineEndOf(text: string): string {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n';
}

function hunksOf(side: Hunk['side'], base: string[], lines: string[], share: number): Hunk[] {
  // node-diff3 takes quadratic time over lines that repeat. So they are paired first, at a bounded cost, and it
  // gets numbers that do not repeat: a line's place in the base, or else one of its own.
  const places = keptLines(base, lines, share);
  const free = new Set(base.keys());
  const numbers = lines.map((_, index) => (free.delete(places.get(index) ?? -1) ? places.get(index)! : -1 - index));
  return diffIndices([...base.keys()], numbers).flatMap(({ buffer1: [start, length], buffer2: [from, count] }) => {
    const added = lines.slice(from, from + count);
    // Lines that were changed one for one are changes of their own, of which the other side may have made some.
    if (length !== count) return { side, start, end: start + length, lines: added };
    return added.map((line, offset) => ({ side, start: start + offset, end: start + offset + 1, lines: [line] }));
  });
}

/** Changes to neighbouring lines are no conflict, as they are to diff3, unless their order is open or a line would double. */
function collide(earlier: Hunk, later: Hunk): boolean {
  if (later.start !== earlier.end) return later.start < earlier.end;
  const added = new Set(earlier.lines);
  return earlier.start === later.end || later.lines.some((line) => line.trim() !== '' && added.has(line));
}

function regionsOf(base: string[], hunks: Hunk[]): Region[] {
  const groups: Hunk[][] = [];
  let furthest: Hunk | undefined;
  for (const hunk of hunks) {
    if (furthest && collide(furthest, hunk)) groups.at(-1)!.push(hunk);
    else groups.push([hunk]);
    if (!furthest || hunk.end >= furthest.end) furthest = hunk;
  }

  // Conflicts with no line between them are asked about as one.
  const regions: Region[] = [];
  let open: Region | undefined;
  for (const region of groups.map((group) => regionOf(base, group))) {
    const isConflict = !agreed(region);
    if (isConflict && open && open.start + open.base.length === region.start)
      for (const side of ['base', 'mine', 'theirs'] as const) for (const line of region[side]) open[side].push(line);
    else {
      regions.push(region);
      open = isConflict ? region : undefined;
    }
  }
  return regions;
}

function regionOf(base: string[], group: Hunk[]): Region {
  const { start } = group[0]!;
  const end = group.reduce((most, hunk) => Math.max(most, hunk.end), start);
  const linesOf = (side: Hunk['side']): string[] => {
    const own = group.filter((hunk) => hunk.side === side);
    const changed = own.flatMap((hunk, index) =>
      base.slice(own[index - 1]?.end ?? start, hunk.start).concat(hunk.lines),
    );
    return changed.concat(base.slice(own.at(-1)?.end ?? start, end));
  };
  return { start, base: base.slice(start, end), mine: linesOf('mine'), theirs: linesOf('theirs') };
}

function agreed({ base, mine, theirs }: Region): string[] | undefined {
  const same = (left: string[], right: string[]): boolean =>
    left.length === right.length && left.every((line, index) => line === right[index]);
  return same(theirs, base) || same(theirs, mine) ? mine : same(mine, base) ? theirs : undefined;
}
