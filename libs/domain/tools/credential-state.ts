import { members } from '../access/state.js';
import { agents } from '../agents/state.js';
import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table, update } from '../kernel/state.js';

export interface Credential {
  member: string;
  connector: string;
  encrypted: Seal;
  setBy: string;
  setAt: string;
}

export const credentials = table<[member: string, connector: string], Credential>('credentials');

export const credentialFold: Fold = {
  CredentialSet(state, { data, seals, actor, time }) {
    const credential = { ...data, encrypted: seals.credential, setBy: actor, setAt: time };
    state.put(credentials, [data.member, data.connector], credential);
  },
  CredentialRemoved: (state, { data }) => state.delete(credentials, [data.member, data.connector]),
};

export const runAsFold: Fold = {
  RunAsChanged: (state, { data }) => update(state, agents, [data.agent], { runAs: data.member ?? undefined }),
};

/** A removed member's credentials go with them. */
export function credentialOf(state: RecordReader, member: string, connector: string): Credential | undefined {
  return state.get(members, [member]) && state.get(credentials, [member, connector]);
}
