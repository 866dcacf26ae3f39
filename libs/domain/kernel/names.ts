import { foldCase } from '#libs/configuration/names';
import type { Fold } from './fold.js';
import { Refusal } from './refusal.js';
import { type RecordReader, type Records, table } from './state.js';

type Kind = 'workspace' | 'member' | 'agent' | 'queue';

/** A name is never given out twice, so that it means one thing throughout the log. */
const takenNames = table<[kind: Kind, folded: string], true>('names');

function take(state: Records, kind: Kind, name: string): void {
  state.put(takenNames, [kind, foldCase(name)], true);
}

export const nameFold: Fold = {
  LogStarted: (state, { workspace }) => take(state, 'workspace', workspace),
  WorkspaceCreated: (state, { data }) => take(state, 'workspace', data.workspace),
  MemberAdded: (state, { data }) => take(state, 'member', data.member),
  MemberBound: (state, { data }) => take(state, 'member', data.member),
  AgentCreated: (state, { data }) => take(state, 'agent', data.agent),
  QueueCreated: (state, { data }) => take(state, 'queue', data.queue),
};

export function isFreeName(state: RecordReader, kind: Kind, name: string): boolean {
  return !state.get(takenNames, [kind, foldCase(name)]);
}

export function requireFreeName(state: RecordReader, kind: Kind, name: string): void {
  if (isFreeName(state, kind, name)) return;
  throw new Refusal(
    'name-taken',
    `The ${kind} name "${name}", or one that differs only by case, is taken. Choose another.`,
  );
}
