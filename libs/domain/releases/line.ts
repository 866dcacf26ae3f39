// Guards and rollouts take runs in the order in which they started. Runs end, and get their verdicts, in an order that
// depends on how they went, and taking them as they came would count the bad ones first.
import { type Evaluation, evaluations } from '../evaluations/state.js';
import { extended } from '../kernel/extended.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';

export interface Line {
  joined: number;
  taken: number;
  /** The position at which the last run that was taken started. */
  takenThrough: number;
}

export type LineName = [agent: string, line: 'guard' | 'ends' | 'verdicts' | 'quiet'];

interface Place {
  run: string;
  /** In uptime, which a view does not know. */
  since: number;
}

/** A record for each place would add a tenth to the cost of starting a run. */
const PLACES_IN_A_BLOCK = 16;
export const linePlaces = table<[...LineName, block: number], Record<string, Place>>('line_places');

function blockOf(name: LineName, place: number): [...LineName, number] {
  return [...name, Math.floor(place / PLACES_IN_A_BLOCK)];
}

export const EMPTY_LINE: Line = { joined: 0, taken: 0, takenThrough: 0 };

export function uptimeIn(state: Records): number {
  return state.isView ? 0 : timeOn(state, 'uptime');
}

export function join(state: Records, name: LineName, line: Line, { run }: Evaluation): Line {
  const [key, at] = [blockOf(name, line.joined), line.joined % PLACES_IN_A_BLOCK];
  const block = at === 0 ? {} : recorded(state, linePlaces, key);
  state.put(linePlaces, key, extended(block, { [`at${at}`]: { run, since: uptimeIn(state) } }));
  return { ...line, joined: line.joined + 1 };
}

export function firstIn(state: RecordReader, name: LineName, { joined, taken }: Line): Place | undefined {
  return taken < joined
    ? recorded(state, linePlaces, blockOf(name, taken))[`at${taken % PLACES_IN_A_BLOCK}`]
    : undefined;
}

/** Takes the first run, unless it must be waited for. */
export function takeFirst(
  state: Records,
  name: LineName,
  line: Line,
  isReady: (run: Evaluation, since: number) => boolean,
): { run: Evaluation; line: Line } | undefined {
  const first = firstIn(state, name, line);
  const run = first && recorded(state, evaluations, [first.run]);
  if (!run || !isReady(run, first.since)) return undefined;
  if ((line.taken + 1) % PLACES_IN_A_BLOCK === 0) state.delete(linePlaces, blockOf(name, line.taken));
  return { run, line: { joined: line.joined, taken: line.taken + 1, takenThrough: run.position } };
}

export function wasTaken({ takenThrough }: Line, { position }: Evaluation): boolean {
  return position <= takenThrough;
}
