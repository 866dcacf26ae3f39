import type { Caller } from '../access/caller.js';
import { findMember } from '../access/state.js';
import { findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { notFound, Refusal } from '../kernel/refusal.js';
import { offerOf } from './catalog.js';
import { credentials } from './credential-state.js';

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

export function* setRunAs({ state }: Context, agent: string, member: string | null): Decision {
  if (member !== null) findMember(state, member);
  if ((findAgent(state, agent).runAs ?? null) !== member) yield { type: 'RunAsChanged', data: { agent, member } };
}
