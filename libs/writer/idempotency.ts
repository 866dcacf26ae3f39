import type { Event } from '#libs/domain/kernel/event';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type RecordReader, type Records, table } from '#libs/domain/kernel/state';

/** Keyed hashes of the member's Idempotency-Key and of what they asked for. */
export interface KeyedRequest {
  key: string;
  fingerprint: string;
}

/** What a command came to. A repeat is answered from the first one's. */
export interface Result<Outcome> {
  command: string;
  outcome: Outcome;
  changed: boolean;
}

const requests = table<[key: string], Result<unknown> & { fingerprint: string }>('requests');

export function rememberRequest(state: Records, { request, command, type }: Event): void {
  if (!request) return;
  const { key, fingerprint, outcome } = request;
  state.put(requests, [key], { fingerprint, command, outcome, changed: type !== 'CommandAcknowledged' });
}

export function earlierResult<Outcome>(
  state: RecordReader,
  { key, fingerprint }: KeyedRequest,
): Result<Outcome> | undefined {
  const earlier = state.get(requests, [key]);
  if (earlier && earlier.fingerprint !== fingerprint) {
    throw new Refusal(
      'idempotency-key-reused',
      'This Idempotency-Key was used for another request. Send a new key with each new request.',
    );
  }
  return earlier as Result<Outcome> | undefined;
}
