/**
 * A call that gave no usable answer. It is safe to log and to show: its words are all our own and it has no `cause`,
 * since what a provider or the `ai` package says of a failure may quote the key, the prompt or the answer.
 */
export class ModelError extends Error {
  override readonly name = 'ModelError';

  constructor(
    message: string,
    /** Whether the same call may succeed later, with nothing changed. */
    readonly retryable: boolean,
    /** How long to wait first, where the provider said so. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** Models answer differently each time, so another attempt may make sense. */
export function nonsense(fault: string): ModelError {
  return new ModelError(`The model's answer ${fault}.`, true);
}
