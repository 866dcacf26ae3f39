import { type Fault, listFaults } from '#libs/configuration/faults';
import { LIMITS } from '#libs/configuration/limits';

/** Every code that a problem document can carry, with its HTTP status. `npm run docs` publishes the comments. */
export const PROBLEM_STATUS = {
  /** The body is not JSON in UTF-8, or the request is malformed. */
  unparseable: 400,
  /** The token is missing, expired, revoked, or not of this workspace. */
  unauthenticated: 401,
  /** The role or the scope does not allow it. */
  forbidden: 403,
  /** It does not exist, or is out of the token's scope. */
  'not-found': 404,
  /** The address takes other methods, which `Allow` lists. */
  'method-not-allowed': 405,

  /** More than one run in your reach has this short id. Give the whole id. */
  'ambiguous-id': 409,
  /** The name, or one that differs only by case, is or was in use. */
  'name-taken': 409,
  /** Nobody would be left to administer the workspace. */
  'last-admin': 409,
  /** That person or member is bound to another. */
  'already-bound': 409,
  /** The approver holds a token, or an author is bound to no person, under `requireSignedInReview`. */
  'sign-in-required': 409,
  /** `replaces` or `ifActive` is not the active revision, which `activeRevision` gives. */
  'active-changed': 409,
  /** Production changed since the fork. `rebase` names the draft to merge, and `diff` shows what would be undone. */
  'draft-outdated': 409,
  /** Both sides changed the same part. `conflicts` has `{field, path, line, base, mine, theirs}` for the first 1,000. */
  'merge-conflict': 409,
  /** The draft was given up. Fork it to go on. */
  'draft-abandoned': 409,
  /** The revision has been in production. Fork it. */
  'revision-frozen': 409,
  /** A rollback named a draft or a candidate. */
  'never-active': 409,
  /** No earlier revision is known to be good. Name one, or leave the `guard` out. */
  'nothing-to-roll-back-to': 409,
  /** A rollback with neither `to` nor `replaces` came within five minutes of another, or one without `to` that soon after a rollout's stop. `rolledBack` says whose. */
  'just-rolled-back': 409,
  /** The agent has a rollout already. Complete or stop it. */
  'rollout-running': 409,
  /** The rollout has ended in another way. Read it. */
  'rollout-ended': 409,
  /** Production changed by other means since the last push or import. `diff` shows how. */
  'production-moved': 409,
  /** The policy wants an approval first. */
  'review-required': 409,
  /** The policy wants a trial that passed first. */
  'trial-required': 409,
  /** The trial has no more runs to claim. */
  'trial-concluded': 409,
  /** The agent would be live with destructive tools that nobody has acknowledged. */
  'acknowledgment-required': 409,
  /** A staging copy cannot be copied. */
  'already-a-copy': 409,
  /** Only a staging copy can be deployed. */
  'not-a-copy': 409,
  /** The approver saved a version of the revision, or unreviewed text that it comes from. */
  'self-approval': 409,
  /** The `hash` that you sent is not the revision's: somebody saved since you read it. */
  'hash-mismatch': 409,
  /** What it needs was erased. */
  'content-erased': 409,
  /** An active revision, an open run or a schedule uses what was to be erased. */
  'content-in-use': 409,
  /** The person has runs of an agent under a legal hold. */
  'legal-hold': 409,
  /** A log takes a new origin only after a restore. */
  'not-restored': 409,
  /** The agent starts nothing but simulated test runs. */
  'agent-paused': 409,
  /** Real writes need a live agent. */
  'agent-in-dry-run': 409,
  /** The run cannot start at once. */
  'concurrency-limit': 409,
  /** The lease is wrong, or the run has ended. Stop working on it. */
  'lease-lost': 409,
  /** There is nothing left to interrupt. */
  'run-ended': 409,
  /** The approval was already decided the other way. */
  'approval-decided': 409,
  /** The run has ended, so the call will never be made. */
  'approval-voided': 409,
  /** Only a write whose outcome is unknown can be settled. */
  'outcome-known': 409,
  /** The agent does not record fixtures. */
  'no-fixture-consent': 409,
  /** Only an agent's completed run is judged. */
  'run-not-completed': 409,
  /** The draft has criteria, so a model writes none. */
  'has-criteria': 409,
  /** A case cannot be reopened while it is in a run. */
  'case-running': 409,
  /** The cases of the active revision cannot be reopened at once. Roll back first. */
  'revision-active': 409,
  /** The case made real writes. Read them, and send `seenThrough`. */
  'writes-unseen': 409,
  /** The agent already has its one case trigger. */
  'case-trigger-exists': 409,
  /** The active revision does not list the trigger's queue. */
  'queue-not-consumed': 409,
  /** The webhook is off, and takes no new deliveries. */
  'trigger-disabled': 409,
  /** A proposal starts from a run that completed, failed or waits for approval. */
  'run-not-revisable': 409,
  /** The run already has an open proposal, which `proposal` names. */
  'proposal-open': 409,
  /** The proposal's status does not allow this step. */
  'proposal-status': 409,
  /** The proposal has a later round than the one that was read. */
  'round-changed': 409,
  /** The active hash is no longer the one that the proposed change was made from. */
  'source-changed': 409,
  /** The server hides agent source, which this request needs. */
  'source-hidden': 409,

  /** Somebody saved since: `version` is the latest, and `rebase` names the draft to merge. Or your edits changed, and `tag` is theirs. */
  'stale-version': 412,
  /** The request, or a value in it, has too many bytes. */
  'too-large': 413,
  /** A field is wrong. `errors` lists each `{path, message}`. */
  invalid: 422,
  /** The configuration is wrong. `errors` lists every fault. */
  'invalid-configuration': 422,
  /** The run's revision has no criterion with that id. */
  'unknown-criterion': 422,
  /** The key belongs to another request. */
  'idempotency-key-reused': 422,
  /** A save must name the version that it builds on. */
  'if-match-required': 428,
  /** The address and the headers together are past 16 KiB. */
  'headers-too-large': 431,

  /** Revline has a fault. The server's own log has the cause. */
  internal: 500,
  /** Too many commands wait. Every 503 has `Retry-After`. */
  overloaded: 503,
  /** The server is stopping. */
  'shutting-down': 503,
  /** The store failed. */
  'store-unavailable': 503,
  /** The identity provider does not answer. */
  'provider-unavailable': 503,
  /** The store did not say whether it wrote. Send the same key again. */
  'outcome-unknown': 503,
  /** A view has stopped. `/readyz` names it. */
  'view-failed': 503,
  /** This node cannot use the workspace's log. `detail` says why. */
  'workspace-unavailable': 503,
  /** The erasure is on record, and the store has yet to clear the text. Send it again. */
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
