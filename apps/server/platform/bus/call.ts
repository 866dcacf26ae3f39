import type { Route } from '#libs/api/route';
import type { Session } from './session.js';

/** One use of an endpoint, from HTTP or from Revline itself. */
export interface Call {
  session: Session;
  route?: Route;
  /** Parses and validates. It is asked only once the caller is known to have the permission. */
  input(): unknown;
  /** The size of the input as it was sent. */
  bytes?: number;
  idempotencyKey?: string;
  origin?: () => string;
  /** Gives a signal that aborts once nobody is left to hear the answer. */
  hangUp?(): AbortSignal;
}
