import { isCallersFault, Refusal } from '#libs/domain/kernel/refusal';
import type { Failure } from '#libs/domain/outbox/decisions';
import { ModelError } from '#libs/models/model-error';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { Unjudgeable } from './evidence.js';

/** Whatever stops an attempt goes on record, so that it shows and the next attempt waits. */
export function failureOf(workspace: Workspace, error: unknown): Failure {
  if (error instanceof ModelError)
    return { reason: error.message, retryable: error.retryable, retryAfterMs: error.retryAfterMs };
  if (error instanceof Unjudgeable) return { reason: error.message, retryable: false };
  if (error instanceof Refusal && error.code === 'stale-version')
    return { reason: 'The draft was saved while the model wrote.', retryable: true };
  if (error instanceof Refusal) return { reason: error.message, retryable: !isCallersFault(error) };
  if (workspace.closing.aborted) return { reason: 'The server stopped before the answer came.', retryable: true };
  workspace.logger.error({ err: error }, 'an evaluation failed');
  return { reason: 'The attempt failed inside the server, whose own log has the cause.', retryable: true };
}
