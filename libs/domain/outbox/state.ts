import type { Envelope } from '../kernel/event.js';
import type { Seal } from '../kernel/sealed.js';
import type { Records, Table } from '../kernel/state.js';
import { setTimer } from '../kernel/timers.js';

/** A side effect that the server owes. */
export interface Owed {
  claims: number;
  failures: number;
  /** Of the next attempt. Null if it is given up, or claimed for as long as it takes. */
  dueAt: string | null;
  /** Why the last attempt failed. */
  failure?: Seal;
}

/** What is owed of one kind. A feature's fold keeps it with the functions below. Its name is its timers' kind. */
export type Outbox = Table<[id: string], Owed>;

/** It is due at once, and earlier attempts are forgotten. */
export function owe(state: Records, outbox: Outbox, id: string, { time, clock = time }: Envelope): void {
  put(state, outbox, id, { claims: 0, failures: 0, dueAt: clock });
}

export function noteClaim(state: Records, outbox: Outbox, id: string, until: string | null): void {
  const owed = state.get(outbox, [id]);
  if (owed) put(state, outbox, id, { ...owed, claims: owed.claims + 1, dueAt: until });
}

export function noteFailure(state: Records, outbox: Outbox, id: string, retryAt: string | null, failure?: Seal): void {
  const owed = state.get(outbox, [id]);
  if (owed) put(state, outbox, id, { ...owed, failures: owed.failures + 1, dueAt: retryAt, failure });
}

export function settle(state: Records, outbox: Outbox, id: string): void {
  if (state.get(outbox, [id])) put(state, outbox, id, undefined);
}

function put(state: Records, outbox: Outbox, id: string, owed: Owed | undefined): void {
  if (owed) state.put(outbox, [id], owed);
  else state.delete(outbox, [id]);
  if (!state.isView) setTimer(state, outbox.name, id, owed?.dueAt ? Date.parse(owed.dueAt) : undefined);
}
