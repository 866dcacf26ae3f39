import { hash } from 'node:crypto';
import { configure } from 'safe-stable-stringify';
import { z } from 'zod';
import { VERSIONS } from '#libs/domain/events';
import { type Entry, Envelope, type Event } from '#libs/domain/kernel/event';
import type { Seal } from '#libs/domain/kernel/sealed';
import { unknownField } from '#libs/domain/kernel/unknown-field';
import { sixteenRandomBytes } from '#libs/keys/random';
import { leafHash } from '#libs/proofs/hashes';
import type { Content, EntryText, EventLog } from './event-log.js';

export const FORMAT_VERSION = 1;

/** An event at its latest version, and the exact text that the log holds for it. */
export interface StoredEvent {
  event: Event;
  text: EntryText;
}

const sortedJson = configure({ strict: true, bigint: false, circularValue: TypeError });

/** JSON escapes a surrogate only where it has no partner. */
const LONE_SURROGATE = /(?<!\\)(?:\\\\)*\\ud[89a-f]/;

/** RFC 8785, in under half the time of `canonicalize`, which the verifier holds every entry against. */
export function canonical(value: unknown): string {
  const text = sortedJson(value) ?? 'null';
  if (text.includes('\\ud') && LONE_SURROGATE.test(text)) throw new Error('Lone surrogate is not allowed');
  return text;
}

export function encodeEntry(event: Event): StoredEvent {
  return { event, text: canonical(event) };
}

/** A log that this node must not serve. Callers of the API see the message, so it holds no path and no content. */
export class UnusableLogError extends Error {}

export function sealsOf({ event }: StoredEvent): Seal[] {
  return Object.values<Seal | undefined>(event.seals).filter((seal) => seal !== undefined);
}

export class NewerLogError extends UnusableLogError {
  constructor(what: string) {
    super(`${what}, which this version of Revline does not know. Upgrade Revline.`);
  }
}

function newer({ position, workspace, type, version }: Entry, detail = ''): NewerLogError {
  return new NewerLogError(`Position ${position} of "${workspace}" holds ${type} version ${version}${detail}`);
}

/** The entry as it was written, for those who show it. */
export function parseEntry(text: EntryText): Entry {
  const entry = JSON.parse(text) as Entry;
  if (!VERSIONS.get(entry.type)?.[entry.version - 1]) throw newer(entry);
  return entry;
}

function lifted(entry: Entry): Event {
  const data = VERSIONS.get(entry.type)![entry.version - 1]!.lift?.(entry.data);
  return data ? lifted({ ...entry, version: entry.version + 1, data } as Entry) : (entry as Event);
}

export function decodeEntry(text: EntryText): StoredEvent {
  return { event: lifted(parseEntry(text)), text };
}

const ENTRY_SCHEMAS = new Map(
  Array.from(VERSIONS, ([type, versions]) => [
    type,
    versions.map(({ data, seals }) => Envelope.extend({ type: z.string(), data, seals })),
  ]),
);

/** It grows with each new type, version and field of the envelope. */
export const KNOWN_SHAPES = [...VERSIONS.values()].flat().length + Object.keys(Envelope.shape).length;

/**
 * Also stops at a field that this version does not know. Only the write state needs to: it takes in every entry that
 * this node did not write, once, and nothing is answered from further on than it has come.
 */
export function decodeChecked(text: EntryText): StoredEvent {
  const entry = parseEntry(text);
  const field = unknownField(ENTRY_SCHEMAS.get(entry.type)![entry.version - 1]!, entry);
  if (field !== undefined) throw newer(entry, ` with the field "${field}"`);
  return { event: lifted(entry), text };
}

export class DamagedLogError extends UnusableLogError {
  constructor(position: number) {
    super(`The log is damaged: position ${position} is missing. Restore it from a backup.`);
  }
}

/** For entries read from a position that the log has passed. A follower that stepped over a gap would be wrong for good. */
export function decodeFrom(from: number, texts: EntryText[], decode = decodeEntry): StoredEvent[] {
  const events = texts.map(decode);
  const gap = events.length === 0 ? 0 : events.findIndex(({ event }, index) => event.position !== from + index);
  if (gap >= 0) throw new DamagedLogError(from + gap);
  return events;
}

export function sealValue(value: unknown): Content {
  const text = canonical({ salt: sixteenRandomBytes().toString('base64'), value });
  return { seal: hash('sha256', text), text, isNew: true };
}

/** How far something derived from a log has come: the entries it has taken in, and the hash of the last. */
export interface Progress {
  length: number;
  hash: string;
}

export const NO_PROGRESS: Progress = { length: 0, hash: '' };

export function progressAt({ event, text }: StoredEvent): Progress {
  return { length: event.position + 1, hash: leafHash(text).toString('hex') };
}

/** False where the progress was made on another log, or on one that has since been replaced by a backup. */
export async function isOnLog(log: EventLog, { length, hash }: Progress): Promise<boolean> {
  if (length === 0) return true;
  const [text] = await log.read(length - 1, 1);
  return text !== undefined && progressAt(decodeEntry(text)).hash === hash;
}
