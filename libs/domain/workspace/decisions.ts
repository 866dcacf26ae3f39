import { sameValue } from '#libs/configuration/normalise';
import { addMember } from '../access/decisions.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { requireFreeName } from '../kernel/names.js';
import type { Policy } from './events.js';
import { origin, policyOf } from './state.js';

export const FIRST_ADMIN = 'admin';

export function* startLog(context: Context, start: DataOf<'LogStarted'>, adminTokenHash: string): Decision {
  if (context.state.get(origin, [])) return;
  yield { type: 'LogStarted', data: start };
  yield* addMember(context, { member: FIRST_ADMIN, role: 'admin' }, { hash: adminTokenHash });
}

export function* createWorkspace({ state }: Context, workspace: string): Decision {
  requireFreeName(state, 'workspace', workspace);
  yield { type: 'WorkspaceCreated', data: { workspace } };
}

export function* changePolicy({ state }: Context, changes: Partial<Policy>): Decision {
  const current = policyOf(state);
  const wanted = { ...current, ...changes };
  if (!sameValue(current, wanted)) yield { type: 'PolicyChanged', data: wanted };
}
