import type { Fold } from '../kernel/fold.js';
import { notFound } from '../kernel/refusal.js';
import { type RecordReader, table, update } from '../kernel/state.js';
import type { accessEvents } from './events.js';
import type { Role } from './roles.js';

export interface Member {
  name: string;
  role: Role;
  agents?: string[];
  createdAt: string;
}

export interface Token {
  id: string;
  member: string;
  agents?: string[];
  createdAt: string;
  content?: false;
  expiresAt?: string;
  revokedAt?: string;
}

export const members = table<[name: string], Member>('members');
export const tokens = table<[member: string, id: string], Token>('tokens');
export const tokenHashes = table<[hash: string], [member: string, id: string]>('token_hashes');

export const accessFold: Fold<keyof typeof accessEvents> = {
  MemberAdded(state, { data: { member: name, role, agents }, time }) {
    state.put(members, [name], { name, role, agents, createdAt: time });
  },
  MemberChanged: (state, { data: { member, role, agents } }) => update(state, members, [member], { role, agents }),
  MemberRemoved: (state, { data }) => state.delete(members, [data.member]),
  TokenIssued(state, { data: { member, token: id, hash, agents, content, expiresAt }, time }) {
    state.put(tokens, [member, id], { id, member, agents, content, createdAt: time, expiresAt });
    state.put(tokenHashes, [hash], [member, id]);
  },
  TokenRevoked: (state, { data, time }) => update(state, tokens, [data.member, data.token], { revokedAt: time }),
};

export function findMember(state: RecordReader, name: string): Member {
  const member = state.get(members, [name]);
  if (!member) throw notFound(`member "${name}"`);
  return member;
}

export function isUsable({ revokedAt, expiresAt }: Token, now: number): boolean {
  return revokedAt === undefined && (expiresAt === undefined || now < Date.parse(expiresAt));
}
