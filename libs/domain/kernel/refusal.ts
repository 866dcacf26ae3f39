import { type Fault, listFaults } from '#libs/configuration/faults';
import { LIMITS } from '#libs/configuration/limits';

/** Every code that a problem document can carry, with its HTTP status. */
export const PROBLEM_STATUS = {
  unparseable: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  'method-not-allowed': 405,

  'ambiguous-id': 409,
  'name-taken': 409,
  'last-admin': 409,
  'already-bound': 409,
  'sign-in-required': 409,
  'active-changed': 409,
  'draft-outdated': 409,
  'merge-conflict': 409,
  'draft-abandoned': 409,
  'revision-frozen': 409,
  'never-active': 409,
  'nothing-to-roll-back-to': 409,
  'just-rolled-back': 409,
  'rollout-running': 409,
  'rollout-ended': 409,
  'production-moved': 409,
  'review-required': 409,
  'trial-required': 409,
  'trial-concluded': 409,
  'acknowledgment-required': 409,
  'already-a-copy': 409,
  'not-a-copy': 409,
  'self-approval': 409,
  'hash-mismatch': 409,
  'content-erased': 409,
  'content-in-use': 409,
  'legal-hold': 409,
  'not-restored': 409,
  'agent-paused': 409,
  'agent-in-dry-run': 409,
  'concurrency-limit': 409,
  'lease-lost': 409,
  'run-ended': 409,
  'approval-decided': 409,
  'approval-voided': 409,
  'outcome-known': 409,
  'no-fixture-consent': 409,
  'run-not-completed': 409,
  'has-criteria': 409,
  'case-running': 409,
  'revision-active': 409,
  'writes-unseen': 409,
  'case-trigger-exists': 409,
  'queue-not-consumed': 409,
  'trigger-disabled': 409,
  'run-not-revisable': 409,
  'proposal-open': 409,
  'proposal-status': 409,
  'round-changed': 409,
  'source-changed': 409,
  'source-hidden': 409,

  'stale-version': 412,
  'too-large': 413,
  invalid: 422,
  'invalid-configuration': 422,
  'unknown-criterion': 422,
  'idempotency-key-reused': 422,
  'if-match-required': 428,
  'headers-too-large': 431,

  internal: 500,
  overloaded: 503,
  'shutting-down': 503,
  'store-unavailable': 503,
  'provider-unavailable': 503,
  'outcome-unknown': 503,
  'view-failed': 503,
  'workspace-unavailable': 503,
  'erasure-unfinished': 503,
} as const;

export type ProblemCode = keyof typeof PROBLEM_STATUS;

/** A request that is turned down, and writes nothing. The message says what happened and what to do next. */
export class Refusal extends Error {
  constructor(
    readonly code: ProblemCode,
    message: string,
    /** More members for the problem document. They may hold sealed text. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/** The request was refused for what it is, and not for a failure of the server or its store. */
export function isCallersFault(error: unknown): boolean {
  return error instanceof Refusal && PROBLEM_STATUS[error.code] < 500;
}

export function refusalOf(code: ProblemCode, faults: Fault[], lead = ''): Refusal {
  return new Refusal(code, `${lead}${listFaults(faults)}.`, { errors: faults.slice(0, LIMITS.namedFaults) });
}

export function invalidField(path: string, message: string): Refusal {
  return refusalOf('invalid', [{ path, message }]);
}

export function notFound(what: string): Refusal {
  return new Refusal('not-found', `There is no ${what}. Check its name, and the workspace.`);
}

/** Whether something may be done now, and why not. What is sent with it can still be refused. */
export interface Action {
  allowed: boolean;
  reason: string | null;
}

/** Runs the checks that a command runs, so that no client has to know its rules. */
export function actionIf(...checks: (() => unknown)[]): Action {
  try {
    for (const check of checks) check();
    return { allowed: true, reason: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { allowed: false, reason: error.message };
  }
}
