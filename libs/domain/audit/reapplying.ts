import { sameValue } from '#libs/configuration/normalise';
import { may } from '../access/caller.js';
import { type Permission, PERMISSIONS, type Role } from '../access/roles.js';
import { members, tokenHashes, tokens } from '../access/state.js';
import { changeSettings, returnToDryRun } from '../agents/decisions.js';
import { agents } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf, Event } from '../kernel/event.js';
import type { RecordReader } from '../kernel/state.js';
import { triggers } from '../scheduling/trigger-state.js';
import { credentials, setRunAs } from '../tools/credentials.js';
import { changePolicy } from '../workspace/decisions.js';

/** The types of entry that a journal keeps, and what each is about. Of those about one thing, the last one counts. */
export const JOURNALED = {
  ContentErased: ({ seals }) => `pieces ${seals.join()}`,
  ErasureRequested: ({ hash }) => `person ${hash}`,
  MemberAdded: ({ member }) => `member ${member}`,
  MemberRemoved: ({ member }) => `member ${member}`,
  MemberChanged: ({ member }) => `role ${member}`,
  MemberBound: ({ identity }) => `identity ${identity}`,
  PersonReadmitted: ({ identity }) => `identity ${identity}`,
  TokenIssued: ({ token }) => `token ${token}`,
  TokenRevoked: ({ token }) => `revocation ${token}`,
  CredentialSet: ({ connector, member }) => `credential ${connector} ${member}`,
  CredentialRemoved: ({ connector, member }) => `credential ${connector} ${member}`,
  TriggerSecretRotated: ({ trigger }) => `secret ${trigger}`,
  TriggerRemoved: ({ trigger }) => `trigger ${trigger}`,
  TriggerDisabled: ({ trigger }) => `switch ${trigger}`,
  TriggerEnabled: ({ trigger }) => `switch ${trigger}`,
  AgentReturnedToDryRun: ({ agent }) => `mode ${agent}`,
  AgentPromoted: ({ agent }) => `mode ${agent}`,
  RunAsChanged: ({ agent }) => `run-as ${agent}`,
  SettingsChanged: ({ agent, settings }) => `setting ${agent} ${Object.keys(settings).join()}`,
  PolicyChanged: () => 'policy',
} satisfies { [Type in Event['type']]?: (data: DataOf<Type>) => string };

/** Of a journal's entries, in its order, those that the log has lost and has not overtaken since. */
export function stillOwed(journal: { event: Event; isLost: boolean }[]): Event[] {
  const owed = new Map<string, Event>();
  const entries = journal.flatMap(({ event, isLost }) => oneSettingEach(event).map((event) => ({ event, isLost })));
  for (const { event, isLost } of entries) {
    const about = (JOURNALED[event.type as keyof typeof JOURNALED] as (data: unknown) => string)(event.data);
    if (isLost && event.type !== 'MemberAdded') owed.set(about, event);
    // Another node's restore may have known less than this one does. A secret that it replaced is gone all the same.
    if (!isLost && (event.actor !== '@server' || event.type === 'TriggerSecretRotated')) owed.delete(about);
  }
  return [...owed.values()];
}

function oneSettingEach(event: Event): Event[] {
  if (event.type !== 'SettingsChanged') return [event];
  const { agent, settings } = event.data;
  return Object.entries(settings).map(([name, value]) => ({ ...event, data: { agent, settings: { [name]: value } } }));
}

/** Takes away again what a lost entry took away. It grants nothing, and it is not refused for leaving no admin. */
export function* revokeAgain(context: Context, { type, data }: Event, lost: Event[]): Decision {
  const { state } = context;
  if ('agent' in data && !state.get(agents, [data.agent ?? ''])) return;
  if (type === 'MemberRemoved' && state.get(members, [data.member])) yield { type, data };
  // Without the binding, somebody who joined and was removed since the backup could join again.
  if (type === 'MemberBound' && lost.some((each) => each.type === 'MemberRemoved' && each.data.member === data.member))
    yield { type, data };
  if (type === 'MemberChanged') yield* narrow(state, data);
  if (type === 'TokenRevoked') yield* revokeToken(state, data, lost);
  if (type === 'CredentialSet' || type === 'CredentialRemoved') {
    if (state.get(credentials, [data.member, data.connector])) yield { type: 'CredentialRemoved', data };
  }
  if (type === 'TriggerRemoved' && state.get(triggers, [data.trigger])) yield { type, data };
  if (type === 'TriggerSecretRotated' && state.get(triggers, [data.trigger]))
    yield { type, data: { ...data, graceSeconds: 0 } };
  if (type === 'TriggerDisabled' && data.reason === 'requested') {
    const trigger = state.get(triggers, [data.trigger]);
    if (trigger && !trigger.disabled) yield { type, data };
  }
  if (type === 'AgentReturnedToDryRun') yield* returnToDryRun(context, data.agent);
  if (type === 'RunAsChanged')
    yield* setRunAs(context, data.agent, state.get(members, [data.member ?? ''])?.name ?? null);
  if (type === 'ErasureRequested') yield { type, data };
  // A period or a hold goes by its last word, or the restored log would erase what was meant to stay.
  if (type === 'SettingsChanged') {
    const isAboutKeeping = 'legalHold' in data.settings || 'retainRunContentDays' in data.settings;
    yield* changeSettings(context, data.agent, isAboutKeeping ? data.settings : only(false, data.settings));
  }
  if (type === 'PolicyChanged')
    yield* changePolicy(context, { ...only(true, data), retainRunContentDays: data.retainRunContentDays });
}

/** A setting gives access where it is true, and a policy where it is false. */
function only<Switches extends object>(strict: boolean, switches: Switches): Partial<Switches> {
  return Object.fromEntries(Object.entries(switches).filter(([, value]) => value === strict)) as Partial<Switches>;
}

/** A log that begins again may issue its first token anew, with the same hash and another id. */
function* revokeToken(state: RecordReader, revoked: DataOf<'TokenRevoked'>, lost: Event[]): Decision {
  const issued = lost.filter((event) => event.type === 'TokenIssued').find(({ data }) => data.token === revoked.token);
  const [member, token] = (issued && state.get(tokenHashes, [issued.data.hash])) ?? [revoked.member, revoked.token];
  const present = state.get(tokens, [member, token]);
  if (present && !present.revokedAt) yield { type: 'TokenRevoked', data: { member, token } };
}

function* narrow(state: RecordReader, changed: DataOf<'MemberChanged'>): Decision {
  const member = state.get(members, [changed.member]);
  if (!member) return;
  const role = mayDoAllThat(changed.role, member.role) ? member.role : changed.role;
  const agents = member.agents?.filter((agent) => changed.agents?.includes(agent) ?? true) ?? changed.agents;
  if (role !== member.role || !sameValue(agents, member.agents))
    yield { type: 'MemberChanged', data: { member: member.name, role, agents } };
}

function mayDoAllThat(role: Role, other: Role): boolean {
  const permissions = Object.keys(PERMISSIONS) as Permission[];
  return permissions.every((each) => may({ name: '', role }, each) || !may({ name: '', role: other }, each));
}
