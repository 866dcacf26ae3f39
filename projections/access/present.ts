import type * as api from '#libs/api/routes/access';
import type { Credential as ShownCredential } from '#libs/api/routes/tools/tools';
import type { Member, Token } from '#libs/domain/access/state';
import type { Credential } from '#libs/domain/tools/credentials';

export function presentMember({ name, role, agents, createdAt }: Member): api.Member {
  return { name, role, agents: agents ?? null, createdAt };
}

export function presentToken({ id, member, agents, content, createdAt, expiresAt, revokedAt }: Token): api.Token {
  return {
    id,
    member,
    agents: agents ?? null,
    content: content ?? true,
    createdAt,
    expiresAt: expiresAt ?? null,
    revokedAt: revokedAt ?? null,
  };
}

export function presentCredential({ member, connector, setBy, setAt }: Credential): ShownCredential {
  return { member, connector, setBy, setAt };
}
