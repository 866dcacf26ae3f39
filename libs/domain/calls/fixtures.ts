import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { addTo, recorded, type RecordReader, type Records, table } from '../kernel/state.js';
import type { Run } from '../runs/state.js';
import { calls } from './state.js';

/** The replies that a run got to identical calls, in order. A replay's are those that it was served. */
const fixtures = table<[run: string, hash: string, index: number], Seal>('fixtures');
const fixtureCounts = table<[run: string, hash: string], number>('fixture_counts');

function keep(state: Records, { data, seals: { reply } }: Event<'ToolCalled' | 'ToolCallFinished'>): void {
  if (reply === undefined) return;
  const { run, hash } = recorded(state, calls, [data.call]);
  state.put(fixtures, [run, hash, state.get(fixtureCounts, [run, hash]) ?? 0], reply);
  addTo(state, fixtureCounts, [run, hash], 1);
}

export const fixtureFold: Fold = { ToolCalled: keep, ToolCallFinished: keep };

/** A replay's nth identical call gets the nth reply, and the last one from there on. */
export function nextFixture(state: RecordReader, { id, replayOf = id }: Run, hash: string): Seal | undefined {
  const kept = state.get(fixtureCounts, [replayOf, hash]);
  const served = state.get(fixtureCounts, [id, hash]) ?? 0;
  return kept === undefined ? undefined : state.get(fixtures, [replayOf, hash, Math.min(served, kept - 1)]);
}

export function hasUnservedFixture(state: RecordReader, { id, replayOf = id }: Run, hash: string): boolean {
  return (state.get(fixtureCounts, [id, hash]) ?? 0) < (state.get(fixtureCounts, [replayOf, hash]) ?? 0);
}
