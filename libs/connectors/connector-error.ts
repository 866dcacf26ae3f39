/** A call that got no reply. Its words are our own, or have had the connector's secrets removed. */
export class ConnectorError extends Error {
  override readonly name = 'ConnectorError';

  constructor(
    message: string,
    /** The connector may have acted on the call. */
    readonly mayHaveActed = false,
  ) {
    super(message);
  }
}

/** It could not be reached, or broke off. One that refuses a call, or is slow over it, is there. */
export class ConnectorDown extends ConnectorError {}

/** How either transport reports a reply past the limit, through the SDK, which passes on only an error's words. */
export const TOO_LARGE = 'The reply exceeded the maximum size';
