import type { Clock } from '#libs/clock/clock';
import type { Seal } from '#libs/domain/kernel/sealed';

/** An entry's RFC 8785 text. These bytes never change. */
export type EntryText = string;

/** A piece's RFC 8785 text, under its seal. */
export interface Content {
  seal: Seal;
  text: string;
  /** Its salt was just drawn, so no store can have it yet. */
  isNew?: true;
}

/** One workspace's ordered log. Positions are dense, from 0. A store that is away throws `StoreUnavailable`. */
export interface EventLog {
  /** At least what it was when this was called, on any node. */
  length(): Promise<number>;
  read(from: number, limit: number): Promise<EntryText[]>;
  /** The entries at these positions, which must exist. */
  pick(positions: number[]): Promise<EntryText[]>;
  /**
   * Durably appends all or nothing, if the log is still `at` long. A throw means that nothing was written.
   * After 'unknown', sending the same again gives 'ok' if it is written now or was then.
   */
  append(at: number, entries: EntryText[], contents: Content[]): Promise<'ok' | 'conflict' | 'unknown'>;
  /** Gives nodes fair turns at one append, where the store has them, and then the log's length as the turn began. */
  withTurn<Result>(work: (length?: number) => Promise<Result>): Promise<Result>;
  /** Leaves out what is erased or was never there. */
  contents(seals: readonly Seal[]): Promise<Map<Seal, string>>;
  erase(seals: readonly Seal[]): Promise<void>;
  /** Only where a crash can leave pieces that no entry names. It erases those. */
  sweep?(): Promise<void>;
  close(): Promise<void>;
}

/** What an append comes to when the log was not as long as it expected: it may be a resend of what is there. */
export async function outcomeOfLateAppend(log: EventLog, at: number, entries: EntryText[]): Promise<'ok' | 'conflict'> {
  const present = await log.read(at, entries.length);
  return entries.every((entry, index) => entry === present[index]) ? 'ok' : 'conflict';
}

/** Hears, soon but with no promise of order, of what any node appends. */
export interface Watcher {
  moved(workspace: string, length: number): void;
  /** Any log may have moved unheard. */
  missed(): void;
}

/** Where the logs of a deployment are. */
export interface Store {
  /** A log that does not exist yet opens empty. */
  open(workspace: string): Promise<EventLog>;
  /** Only where nodes share the store. */
  watch?(watcher: Watcher): void;
  /** Where the store has a clock for its nodes to go by. */
  readonly clock?: Clock;
  close?(): Promise<void>;
}
