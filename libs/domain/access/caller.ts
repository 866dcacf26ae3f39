import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { memberOfSession } from './people.js';
import { grantOf, type Permission, type Role } from './roles.js';
import { isUsable, members, tokenHashes, tokens } from './state.js';

/** Who is asking. */
export interface Caller {
  name: string;
  role: Role;
  /** The only agents in reach. Missing means all. */
  agents?: string[];
  via?: 'assistant';
  /** The token reads the log's entries, and nothing else. */
  content?: false;
  /** They have signed in, and do not just hold a token. */
  signedIn?: true;
}

export function unknownToken(): Refusal {
  return new Refusal(
    'unauthenticated',
    'This token is not one of this workspace. Check the token and the workspace. If you had signed in, sign in again.',
  );
}

export function authenticate(state: RecordReader, tokenHash: string, now: number): Caller {
  const key = state.get(tokenHashes, [tokenHash]);
  if (!key) return signedInCaller(state, tokenHash, now);
  const token = recorded(state, tokens, key);
  const member = state.get(members, [token.member]);
  if (!member || !isUsable(token, now)) {
    const why = !member || token.revokedAt ? 'was revoked' : `expired at ${token.expiresAt}`;
    throw new Refusal('unauthenticated', `This token ${why}. Ask an admin for a new one.`);
  }
  const agents = token.agents?.filter((agent) => sees(member, agent)) ?? member.agents;
  return { name: member.name, role: member.role, agents, ...(token.content === false && { content: false }) };
}

function signedInCaller(state: RecordReader, session: string, now: number): Caller {
  const name = memberOfSession(state, session, now);
  if (name === undefined) throw unknownToken();
  const { role, agents } = recorded(state, members, [name]);
  return { name, role, agents, signedIn: true };
}

export function may({ role, agents, content }: Caller, permission: Permission): boolean {
  const { roles, wholeWorkspace, withoutContent } = grantOf(permission);
  if (content === false && !withoutContent) return false;
  return (role === 'admin' || roles.includes(role)) && !(wholeWorkspace && agents);
}

/** Any one of the permissions is enough. */
export function requirePermission(caller: Caller, first: Permission, ...others: Permission[]): void {
  if (may(caller, first) || others.some((permission) => may(caller, permission))) return;
  const { action, roles, wholeWorkspace, withoutContent } = grantOf(first);
  if (caller.content === false && !withoutContent)
    throw new Refusal('forbidden', "This token is limited to the log's events without their content.");
  const who = wholeWorkspace && caller.agents ? 'A token that is scoped to named agents' : `The role ${caller.role}`;
  const needed = `${wholeWorkspace ? 'an unscoped' : 'a'} token with the role ${[...roles, 'admin'].join(' or ')}`;
  throw new Refusal('forbidden', `${who} may not ${action}. That takes ${needed}.`);
}

export function sees({ agents }: Pick<Caller, 'agents'>, agent: string): boolean {
  return agents === undefined || agents.includes(agent);
}

/** The agents that a filter may match: those asked for, as far as the caller sees them. Undefined means all. */
export function inReach(caller: Caller, asked: string | string[] | undefined): string[] | undefined {
  return asked === undefined ? caller.agents : [asked].flat().filter((agent) => sees(caller, agent));
}
