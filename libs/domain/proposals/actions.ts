import { type Caller, may, requirePermission } from '../access/caller.js';
import type { Permission } from '../access/roles.js';
import { type Action, actionIf, Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import type { Run } from '../runs/state.js';
import { requireApplicable, requireRestorable } from './applying.js';
import { requireRevisable, requireStatusFor } from './conversation.js';
import type { Proposal } from './state.js';

/** An editor goes on only with their own proposals. */
export function requireMayGoOn(caller: Caller, { created: { by } }: Proposal): void {
  requirePermission(caller, 'edit');
  if (by === caller.name || may(caller, 'operate')) return;
  throw new Refusal('forbidden', `This proposal is ${by}'s. Only they, an operator or an admin may go on with it.`);
}

export function proposalActions(
  state: RecordReader,
  caller: Caller,
  proposal: Proposal,
): Record<'reply' | 'retry' | 'accept' | 'discard' | 'stage' | 'apply' | 'restore', Action> {
  const goingOn = (action: Parameters<typeof requireStatusFor>[0]): Action =>
    actionIf(
      () => requireMayGoOn(caller, proposal),
      () => requireStatusFor(action, proposal),
    );
  const withRole = (permission: Permission, check: typeof requireApplicable): Action =>
    actionIf(
      () => requirePermission(caller, permission),
      () => check(state, proposal),
    );
  return {
    reply: goingOn('reply'),
    retry: goingOn('retry'),
    accept: goingOn('accept'),
    discard: goingOn('discard'),
    stage: withRole('edit', requireApplicable),
    apply: withRole('operate', requireApplicable),
    restore: withRole('operate', requireRestorable),
  };
}

export function revisingAction(caller: Caller, run: Run): Action {
  return actionIf(
    () => requirePermission(caller, 'edit'),
    () => requireRevisable(run),
  );
}
