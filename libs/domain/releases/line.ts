// Guards and rollouts take runs in the order in which they started. Runs end, and get their verdicts, in an order that
// depends on how they went, and taking them as they came would count the bad ones first.
import { type Evaluation, evaluations } from '../evaluations/state.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';

export interface Line {
  joined: number;
  taken: number;
  /** The position at which the last run that was taken started. */
  takenThrough: number;
}

export type LineName = [agent: string, line: 'guard' | 'ends' | 'verdicts'];

/** `since` is in uptime, which a view does not know. */
export const linePlaces = table<[...LineName, place: number], { run: string; since: number }>('line_places');

export const EMPTY_LINE: Line = { joined: 0, taken: 0, takenThrough: 0 };

export function uptimeIn(state: Records): number {
  return state.isView ? 0 : timeOn(state, 'uptime');
}

export function join(state: Records, name: LineName, line: Line, { run }: Evaluation): Line {
  state.put(linePlaces, [...name, line.joined], { run, since: uptimeIn(state) });
  return { ...line, joined: line.joined + 1 };
}

export function firstIn(
  state: RecordReader,
  name: LineName,
  { joined, taken }: Line,
): { run: string; since: number } | undefined {
  return taken < joined ? recorded(state, linePlaces, [...name, taken]) : undefined;
}

/** Takes the first run, unless it must be waited for. */
export function takeFirst(
  state: Records,
  name: LineName,
  line: Line,
  isReady: (run: Evaluation) => boolean,
): { run: Evaluation; line: Line } | undefined {
  const first = firstIn(state, name, line);
  const run = first && recorded(state, evaluations, [first.run]);
  if (!run || !isReady(run)) return undefined;
  state.delete(linePlaces, [...name, line.taken]);
  return { run, line: { joined: line.joined, taken: line.taken + 1, takenThrough: run.position } };
}

export function wasTaken({ takenThrough }: Line, { position }: Evaluation): boolean {
  return position <= takenThrough;
}
