import { LIMITS } from '#libs/configuration/limits';
import { Refusal } from '#libs/domain/kernel/refusal';

export function overloaded(): Refusal {
  const limit = `${LIMITS.waitingCommands} commands or ${LIMITS.waitingBytes / 2 ** 20} MiB`;
  return new Refusal(
    'overloaded',
    `The limit of ${limit} are waiting in this workspace. Nothing was written. Try again shortly.`,
  );
}

export function shuttingDown(): Refusal {
  return new Refusal('shutting-down', 'The server is stopping. Nothing was written. Try again shortly.');
}

export function outcomeUnknown(): Refusal {
  return new Refusal(
    'outcome-unknown',
    'The store did not say whether this was written. Send it again with the same Idempotency-Key, or read to find out.',
  );
}

/** Ends a submission whose command will be sent in again, and so is neither a refusal nor a failure. */
export class Undecided extends Error {}
