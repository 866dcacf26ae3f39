import type { Context, Decision } from '../kernel/decision.js';
import type { NewEvent } from '../kernel/event.js';
import type { LabelHashes } from '../kernel/labels.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table } from '../kernel/state.js';
import { type Run, runs } from './state.js';

/** The latest request to erase a user or a conversation. It covers the runs that began before it. */
export interface ErasureRequest {
  label: 'user' | 'conversation';
  hash: string;
  position: number;
  before: string;
  note?: Seal;
  /** Where it last got more to do. */
  wokenAt: number;
  /** What it has erased so far, and where it last did. */
  done: { runs: number; pieces: number; position: number | null };
}

export const erasureRequests = table<[hash: string], ErasureRequest>('erasure_requests');
/** Every report asks, and most workspaces have none. */
export const hasErasureRequests = table<[], boolean>('has_erasure_requests');
/** The runs of which nothing is left. */
export const erasedRuns = table<[run: string], 'person' | 'age'>('erased_runs', { randomKeys: true });

export function requestsFor(state: RecordReader, labels: LabelHashes | undefined): ErasureRequest[] {
  if (!labels || !state.get(hasErasureRequests, [])) return [];
  return [labels.user, labels.conversation].flatMap((hash) => (hash && state.get(erasureRequests, [hash])) || []);
}

export function covers({ position, before }: ErasureRequest, run: Run): boolean {
  return run.position < position || (run.source === 'reported' && run.start!.at < before);
}

/** Its person asked to be erased, so nothing new is made of it, even while some of its content is still in use. */
export function isForgotten(state: RecordReader, id: string): boolean {
  const run = state.get(hasErasureRequests, []) && state.get(runs, [id]);
  if (!run) return false;
  return (
    state.get(erasedRuns, [id]) === 'person' || requestsFor(state, run.labels?.hashes).some((one) => covers(one, run))
  );
}

/** No erasure would come back for what is said of it now. */
export function takesNoText(state: RecordReader, id: string): boolean {
  return isForgotten(state, id) || state.get(erasedRuns, [id]) !== undefined;
}

/**
 * Records the event that `make` gives with seals of no piece, and their erasure. Its text never reaches the store, and
 * every reader sees what it sees of any erased run.
 */
export function* withoutContent(context: Context, run: string, make: (context: Context) => NewEvent): Decision {
  const seals: Seal[] = [];
  const seal = (): Seal => {
    seals.push(`${context.newId()}${context.newId()}`.replaceAll('-', ''));
    return seals.at(-1)!;
  };
  yield make({ ...context, seal });
  const note = context.seal({ reason: 'It was reported after its user or conversation had been erased.' });
  yield { type: 'ContentErased', data: { seals, runs: [run], unstored: true }, seals: { note } };
}
