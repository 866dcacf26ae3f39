import type { NewEvent } from './event.js';
import type { Seal } from './sealed.js';
import type { StateReader } from './state.js';

/** All that a decision may know. Time, ids and salt come from here, so that it stays pure. */
export interface Context {
  state: StateReader;
  actor: string;
  /** The actor has signed in, and does not just hold a token. */
  signedIn?: true;
  /** The stamp of its entries. It never runs backwards, so it stands still while the log is ahead of the clock. */
  time: string;
  /** The clock, in milliseconds: what waits and expiries go by. A fold reads it as `event.clock ?? event.time`. */
  now: number;
  /** The last position before this command. */
  head: number;
  /** The id of this command. */
  command: string;
  newId: () => string;
  /** Makes a piece of content. It is stored only if an event of this command names the seal. */
  seal: (value: unknown) => Seal;
  /**
   * The value of a piece, or undefined if it was erased. One that is not at hand is fetched, along with `others` that
   * will soon be needed, and the command is decided again.
   */
  open: (seal: Seal, others?: () => Seal[]) => unknown;
}

/**
 * Yields events, and returns the ids that its answer needs. The state has taken in each event by the time the
 * decision resumes, so `yield*` composes decisions. A throw undoes them all, and "already done" yields none.
 */
export type Decision<Outcome = void> = Generator<NewEvent, Outcome, void>;

export function sealIfGiven({ seal }: Context, value: unknown): Seal | undefined {
  return value === undefined ? undefined : seal(value);
}
