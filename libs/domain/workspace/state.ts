import type { DataOf } from '../kernel/event.js';
import { changesNothing, type Fold } from '../kernel/fold.js';
import { type RecordReader, scanAll, type StateReader, table } from '../kernel/state.js';
import type { Policy, workspaceEvents } from './events.js';

export const DEFAULT_WORKSPACE = 'default';

export interface CreatedWorkspace {
  name: string;
  createdBy: string;
  createdAt: string;
  /** The first admin's token follows from it, so a repeat can finish a creation that was cut short. */
  command: string;
}

export const origin = table<[], DataOf<'LogStarted'>>('origin');
export const policy = table<[], Policy>('policy');
export const workspaces = table<[name: string], CreatedWorkspace>('workspaces');

export const workspaceFold: Fold<keyof typeof workspaceEvents> = {
  LogStarted(state, { workspace: name, data, actor, time, command }) {
    state.put(origin, [], data);
    state.put(workspaces, [name], { name, createdBy: actor, createdAt: time, command });
  },
  WorkspaceCreated(state, { data: { workspace: name }, actor, time, command }) {
    state.put(workspaces, [name], { name, createdBy: actor, createdAt: time, command });
  },
  PolicyChanged: (state, { data }) => state.put(policy, [], data),
  CommandAcknowledged: changesNothing,
};

/** Only `default` lists others. */
export function workspaceNames(state: StateReader): string[] {
  return [...scanAll(state, workspaces, [], ({ name }) => [name])].map(({ name }) => name);
}

export function policyOf(state: RecordReader): Policy {
  return (
    state.get(policy, []) ?? {
      requireReview: false,
      requireTool: false,
      requireSignedInReview: false,
      requireTrial: false,
      retainRunContentDays: null,
    }
  );
}

export function requiresReview(state: RecordReader): boolean {
  const { requireReview, requireSignedInReview } = policyOf(state);
  return requireReview || requireSignedInReview;
}
