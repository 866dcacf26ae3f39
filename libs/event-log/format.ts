import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { EVENTS } from '#libs/domain/events';
import type { Event } from '#libs/domain/kernel/event';
import type { Seal } from '#libs/domain/kernel/sealed';
import { sixteenRandomBytes } from '#libs/keys/random';
import { leafHash } from '#libs/proofs/hashes';
import type { Content, EntryText, EventLog } from './event-log.js';

export const FORMAT_VERSION = 1;

/** An event, and the exact text that the log holds for it. */
export interface StoredEvent {
  event: Event;
  text: EntryText;
}

export function canonical(value: unknown): string {
  return canonicalize(value) ?? 'null';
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

export function decodeEntry(text: EntryText): StoredEvent {
  const event = JSON.parse(text) as Event;
  if (!Object.hasOwn(EVENTS, event.type) || EVENTS[event.type].version !== event.version) {
    throw new NewerLogError(
      `Position ${event.position} of "${event.workspace}" holds ${event.type} version ${event.version}`,
    );
  }
  return { event, text };
}

export class DamagedLogError extends UnusableLogError {
  constructor(position: number) {
    super(`The log is damaged: position ${position} is missing. Restore it from a backup.`);
  }
}

/** For entries read from a position that the log has passed. A follower that stepped over a gap would be wrong for good. */
export function decodeFrom(from: number, texts: EntryText[]): StoredEvent[] {
  const events = texts.map(decodeEntry);
  const gap = events.length === 0 ? 0 : events.findIndex(({ event }, index) => event.position !== from + index);
  if (gap >= 0) throw new DamagedLogError(from + gap);
  return events;
}

export function sealValue(value: unknown): Content {
  const text = canonical({ salt: sixteenRandomBytes().toString('base64'), value });
  return { seal: hash('sha256', text), text };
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
