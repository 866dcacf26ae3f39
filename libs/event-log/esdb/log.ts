import { hash } from 'node:crypto';
import { type Position, MaxAppendSizeExceededError } from '@eventstore/db-client';
import { from as each, lastValueFrom, mergeMap, toArray } from 'rxjs';
import type { Seal } from '#libs/domain/kernel/sealed';
import { type Content, type EntryText, type EventLog, outcomeOfLateAppend } from '../event-log.js';
import { sharedLookUp } from '../shared-look-up.js';
import type { StreamEvent, Streams } from './streams.js';
import { getText, MOST_BYTES_IN_AN_APPEND, putText } from './texts.js';

export const LOG_PREFIX = 'revline.log-';
const ENTRY = 'RevlineEntry';
/** Stands for an entry of an append that was too large for the server, and holds "<batch> <index>". */
const POINTER = 'RevlineAt';
/** The server counts an event's type too, at two bytes a character. */
const BYTES_OF_A_TYPE = 2 * ENTRY.length;
const CALLS_AT_ONCE = 32;
const ENTRIES_AT_ONCE = 500;

/** One stream, whose revisions are the positions. Each piece of content has a stream of its own, to be deleted alone. */
export class EsdbLog implements EventLog {
  private readonly stream: string;

  constructor(
    private readonly workspace: string,
    private readonly streams: Streams,
  ) {
    this.stream = LOG_PREFIX + workspace;
  }

  /** The next sweep goes on from here. A piece that is written after an entry is named only by later ones. */
  private swept: { length: number; end?: Position } = { length: 0 };

  readonly length = sharedLookUp(() => this.streams.length(this.stream));

  async read(from: number, limit: number): Promise<EntryText[]> {
    const batches = new Map<string, EntryText[]>();
    const entries = [];
    for (const { type, data } of await this.streams.read(this.stream, from, limit)) {
      const text = Buffer.from(data).toString();
      entries.push(type === POINTER ? await this.follow(text, batches) : text);
    }
    return entries;
  }

  async pick(positions: number[]): Promise<EntryText[]> {
    return (await inParallel(positions, (position) => this.read(position, 1))).flat();
  }

  async append(at: number, entries: EntryText[], contents: Content[]): Promise<'ok' | 'conflict' | 'unknown'> {
    const { streams } = this;
    await inParallel(contents, ({ seal, text }) => putText(streams, this.pieceStream(seal), text));
    const events = await this.eventsFor(entries);
    try {
      if (await streams.append(this.stream, at, events)) return 'ok';
    } catch (error) {
      const unavailable = streams.outage.failed(error);
      if (error instanceof MaxAppendSizeExceededError) throw unavailable;
      return 'unknown';
    }
    const outcome = await outcomeOfLateAppend(this, at, entries);
    if (outcome === 'conflict') await this.eraseStrays(at, entries.length, contents);
    return outcome;
  }

  withTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return work();
  }

  async contents(seals: readonly Seal[]): Promise<Map<Seal, string>> {
    const texts = await inParallel(seals, (seal) => getText(this.streams, this.pieceStream(seal)));
    return new Map(seals.flatMap((seal, index) => (texts[index] === undefined ? [] : [[seal, texts[index]]])));
  }

  async erase(seals: readonly Seal[]): Promise<void> {
    await inParallel(seals, (seal) => this.streams.tombstone(this.pieceStream(seal)));
  }

  /** A piece that was written before the last entry belongs to no append that could still succeed. */
  async sweep(): Promise<void> {
    const [length, prefix] = [await this.length(), this.pieceStream('')];
    const { swept } = this;
    if (length <= swept.length) return;
    const { names: written, end } = await this.streams.writtenBefore(prefix, this.stream, length - 1, swept.end);
    // The prefix also fits the pieces of a workspace whose name begins like this one's.
    const strays = new Set(
      [...written].map((name) => name.slice(prefix.length)).filter((rest) => /^[0-9a-f]{64}$/.test(rest)),
    );
    for (let from = swept.length; from < length; from += ENTRIES_AT_ONCE) {
      const wanted = Math.min(ENTRIES_AT_ONCE, length - from);
      const entries = await this.read(from, wanted);
      if (entries.length < wanted) throw new Error(`The log is damaged: entries from position ${from} on are missing.`);
      for (const [seal] of entries.join().matchAll(/[0-9a-f]{64}/g)) strays.delete(seal);
    }
    await this.erase([...strays]);
    if (end) this.swept = { length, end };
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private pieceStream(seal: Seal): string {
    return `revline.piece-${this.workspace}-${seal}`;
  }

  private batchStream(batch: string): string {
    return `revline.batch-${this.workspace}-${batch}`;
  }

  /** An append cannot be split. One that is too large stores its entries aside first, and appends pointers to them. */
  private async eventsFor(entries: EntryText[]): Promise<StreamEvent[]> {
    const events = entries.map((entry) => ({ type: ENTRY, data: Buffer.from(entry) }));
    if (events.reduce((bytes, { data }) => bytes + data.length + BYTES_OF_A_TYPE, 0) <= MOST_BYTES_IN_AN_APPEND)
      return events;
    const text = entries.join('\n');
    const batch = hash('sha256', text, 'base64url').slice(0, 22);
    await putText(this.streams, this.batchStream(batch), text);
    return entries.map((_, index) => ({ type: POINTER, data: Buffer.from(`${batch} ${index}`) }));
  }

  private async follow(pointer: string, batches: Map<string, EntryText[]>): Promise<EntryText> {
    const [batch = '', index] = pointer.split(' ');
    const stream = this.batchStream(batch);
    if (!batches.has(batch)) batches.set(batch, (await getText(this.streams, stream))?.split('\n') ?? []);
    const entry = batches.get(batch)?.[Number(index)];
    if (entry === undefined) throw new Error(`The log is damaged: the stream ${stream} is missing.`);
    return entry;
  }

  /** Content goes first, so a lost race leaves text that no event names, and that no erasure could find. */
  private async eraseStrays(at: number, count: number, contents: Content[]): Promise<void> {
    if (contents.length === 0) return;
    const winners = (await this.read(at, count)).join();
    await this.erase(contents.map(({ seal }) => seal).filter((seal) => !winners.includes(seal)));
  }
}

async function inParallel<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const done = each(items).pipe(mergeMap(async (item, index) => (results[index] = await work(item)), CALLS_AT_ONCE));
  await lastValueFrom(done.pipe(toArray()));
  return results;
}
