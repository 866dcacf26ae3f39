import { hash } from 'node:crypto';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import type { Content, EventLog, Store } from './event-log.js';
import { canonical, decodeEntry, sealsOf, type StoredEvent } from './format.js';

const ENTRIES_AT_ONCE = 1000;
/** A piece may be near a megabyte, so this bounds the memory of a batch. */
const PIECES_AT_ONCE = 64;
const SENDS_OF_AN_UNKNOWN_APPEND = 3;

const unfinished = canonical({ salt: '', value: 'A migration into this store has begun, and has not finished.' });
/** Goes in with the first entries and is erased at the very end, so that no node serves half a copy. */
const UNFINISHED: Content = { seal: hash('sha256', unfinished), text: unfinished };

export interface MigratedLog {
  workspace: string;
  events: number;
  /** The rest were there already. */
  copied: number;
}

export async function requireFinishedMigration(home: EventLog): Promise<void> {
  if ((await home.contents([UNFINISHED.seal])).size > 0)
    throw new Error('This store holds an unfinished migration. Run the same `revline migrate` again to finish it.');
}

/** Copies every workspace byte for byte, and reads it back. What the target already holds must be the same. */
export async function* migrate(source: Store, target: Store): AsyncGenerator<MigratedLog, void> {
  const workspaces = [DEFAULT_WORKSPACE];
  const migrated: MigratedLog[] = [];
  for (const workspace of workspaces) {
    const log = await withLog(source, workspace, (from) =>
      withLog(target, workspace, (to) => copyLog(workspace, from, to, workspaces)),
    );
    migrated.push(log);
    yield log;
  }
  for (const { workspace, events } of migrated) {
    if ((await withLog(source, workspace, (log) => log.length())) !== events)
      throw new Error(`"${workspace}" is still being written to. Stop every node, and run this again.`);
  }
  await withLog(target, DEFAULT_WORKSPACE, (log) => log.erase([UNFINISHED.seal]));
}

async function withLog<Result>(store: Store, name: string, work: (log: EventLog) => Promise<Result>): Promise<Result> {
  const log = await store.open(name);
  return work(log).finally(() => log.close());
}

/** Adds the workspaces that this log created to `workspaces`. */
async function copyLog(workspace: string, from: EventLog, to: EventLog, workspaces: string[]): Promise<MigratedLog> {
  const [events, present] = [await from.length(), await to.length()];
  if (workspace === DEFAULT_WORKSPACE) {
    if (events === 0) throw new Error('The source holds no log. Check --from.');
    await requireFinishedMigration(from);
  }
  if (present > events) throw holdsAnotherLog(workspace);

  for (let at = 0; at < events;) {
    const read = (await from.read(at, Math.min(ENTRIES_AT_ONCE, events - at))).map(decodeEntry);
    if (read[0]?.event.position !== at) throw new Error(`The source is damaged: "${workspace}" lacks position ${at}.`);
    if (!(await holds(to, at, read.slice(0, Math.max(0, present - at))))) throw holdsAnotherLog(workspace);
    for (const batch of inBatches(read.slice(Math.max(0, present - at)))) await copyBatch(batch, from, to);
    for (const { event } of read) {
      if (event.type === 'WorkspaceCreated') workspaces.push(event.data.workspace);
      // An earlier run may have copied the text before it was erased.
      if (event.type === 'ContentErased') await to.erase(event.data.seals);
    }
    at += read.length;
  }
  return { workspace, events, copied: events - present };
}

function* inBatches(events: StoredEvent[]): Generator<[StoredEvent, ...StoredEvent[]], void> {
  let [batch, pieces]: [StoredEvent[], number] = [[], 0];
  for (const stored of events) {
    batch.push(stored);
    pieces += sealsOf(stored).length;
    if (pieces < PIECES_AT_ONCE && stored !== events.at(-1)) continue;
    yield batch as [StoredEvent];
    [batch, pieces] = [[], 0];
  }
}

async function copyBatch(batch: [StoredEvent, ...StoredEvent[]], from: EventLog, to: EventLog): Promise<void> {
  const { workspace, position: at } = batch[0].event;
  const seals = [...new Set(batch.flatMap(sealsOf))];
  const shared = await to.contents(seals);
  const pieces = await from.contents(seals.filter((seal) => !shared.has(seal)));
  const contents = Array.from(pieces, ([seal, text]) => ({ seal, text }));
  if (workspace === DEFAULT_WORKSPACE && at === 0) contents.push(UNFINISHED);

  const entries = batch.map(({ text }) => text);
  let outcome = 'unknown';
  for (let sent = 0; outcome === 'unknown' && sent < SENDS_OF_AN_UNKNOWN_APPEND; sent++)
    outcome = await to.append(at, entries, contents);
  if (outcome === 'conflict') throw new Error('Something else is writing to the target. Stop it, and run this again.');

  const stored = await to.contents([...pieces.keys()]);
  if (!(await holds(to, at, batch)) || [...pieces].some(([seal, text]) => stored.get(seal) !== text))
    throw new Error(`The target did not keep "${workspace}" from position ${at} as it was sent. Run this again.`);
}

async function holds(log: EventLog, at: number, events: StoredEvent[]): Promise<boolean> {
  const present = events.length === 0 ? [] : await log.read(at, events.length);
  return events.every(({ text }, index) => text === present[index]);
}

function holdsAnotherLog(workspace: string): Error {
  return new Error(
    `The target already holds other events of "${workspace}", and they were left as they are. Migrate into an empty store.`,
  );
}
