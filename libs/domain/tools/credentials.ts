import type { Caller } from '../access/caller.js';
import { findMember, members } from '../access/state.js';
import { agents, findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { notFound, Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table, update } from '../kernel/state.js';
import { offerOf } from './catalog.js';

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

/** `action` completes "Only that member or an admin can …". */
export function requireSelfOrAdmin({ name, role, agents }: Caller, member: string, action: string): void {
  if (name === member || (role === 'admin' && !agents)) return;
  throw new Refusal('forbidden', `Only ${member} or an admin can ${action}.`);
}

export function* setCredential(
  { state, seal }: Context,
  member: string,
  connector: string,
  encrypted: string,
): Decision {
  findMember(state, member);
  const offer = offerOf(state, connector);
  if (!offer) throw notFound(`connector "${connector}"`);
  if (!offer.memberCredentials) {
    throw new Refusal(
      'invalid',
      `"${connector}" takes no credentials from members. The operator's file would say so under \`memberCredential\`.`,
    );
  }
  yield { type: 'CredentialSet', data: { member, connector }, seals: { credential: seal(encrypted) } };
}

export function* removeCredential({ state }: Context, member: string, connector: string): Decision {
  findMember(state, member);
  if (state.get(credentials, [member, connector])) yield { type: 'CredentialRemoved', data: { member, connector } };
}

export function requireMayRunAs(caller: Caller, member: string | null): void {
  if (member !== null) requireSelfOrAdmin(caller, member, 'let an agent use their credentials');
}

export function* setRunAs({ state }: Context, agent: string, member: string | null): Decision {
  if (member !== null) findMember(state, member);
  if ((findAgent(state, agent).runAs ?? null) !== member) yield { type: 'RunAsChanged', data: { agent, member } };
}
