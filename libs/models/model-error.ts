/**
 * A call that gave no usable answer. It is safe to log and to show: it has no `cause`, which may quote the key, the
 * prompt or the answer, and a provider's own words enter it only through `providerReason`.
 */
export class ModelError extends Error {
  override readonly name = 'ModelError';

  constructor(
    message: string,
    /** Whether the same call may succeed later, with nothing changed. */
    readonly retryable: boolean,
    /** How long to wait first, where the provider said so. */
    readonly retryAfterMs?: number,
    /** That of the provider's answer, if one came. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Models answer differently each time, so another attempt may make sense. */
export function nonsense(fault: string): ModelError {
  return new ModelError(`The model's answer ${fault}.`, true);
}

export function cutOff(): ModelError {
  return nonsense(
    "was cut off at its limit on output tokens. Raise the provider's maxOutputTokens or the agent's, or the model's context",
  );
}
