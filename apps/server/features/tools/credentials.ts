import { routes } from '#libs/api/routes';
import { sees } from '#libs/domain/access/caller';
import { findMember } from '#libs/domain/access/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import {
  type Credential,
  credentials,
  removeCredential,
  requireMayRunAs,
  requireSelfOrAdmin,
  setCredential,
  setRunAs,
} from '#libs/domain/tools/credentials';
import { decrypt, encrypt } from '#libs/keys/encryption';
import { presentCredential } from '#projections/access/present';
import { credentialQueries } from '#projections/access/queries';
import { presentAgent } from '#projections/agents/present';
import { command, type CommandContext, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

function ownerOf({ member, connector }: Pick<Credential, 'member' | 'connector'>): string {
  return `${member} ${connector}`;
}

/** Undefined once it has been erased. */
export async function revealCredential({ content, keys }: Workspace, held: Credential): Promise<string | undefined> {
  const encrypted = await content.open<string | null>(sealed<string>(held.encrypted));
  return encrypted === null ? undefined : decrypt(keys.derive('credential'), ownerOf(held), encrypted);
}

/** A credential serves every agent of its member, so a token that reaches only some of them cannot change it. */
function requireKeeper({ state, caller }: CommandContext, member: string, action: string): void {
  requireSelfOrAdmin(caller, member, action);
  if (!caller.agents || findMember(state, member).agents?.every((agent) => sees(caller, agent))) return;
  throw new Refusal(
    'forbidden',
    `This token reaches fewer agents than ${member} does. It takes a wider one to ${action}.`,
  );
}

@Handlers()
export class CredentialHandlers {
  readonly queries = serve('member', credentialQueries);

  readonly setCredential = command(routes.setCredential, {
    permission: 'member',
    prepare: ({ keys }, input) => encrypt(keys.derive('credential'), ownerOf(input), input.secret),
    decide(context, { member, connector }, encrypted) {
      requireKeeper(context, member, 'set their credentials');
      return setCredential(context, member, connector, encrypted);
    },
    answer: ({ state }, { member, connector }) => presentCredential(recorded(state, credentials, [member, connector])),
  });

  readonly removeCredential = command(routes.removeCredential, {
    permission: 'member',
    decide(context, { member, connector }) {
      requireKeeper(context, member, 'remove their credentials');
      return removeCredential(context, member, connector);
    },
    answer: () => null,
  });

  readonly setRunAs = command(routes.setRunAs, {
    permission: 'operate',
    decide(context, { agent, member }) {
      requireMayRunAs(context.caller, member);
      return setRunAs(context, agent, member);
    },
    answer: ({ state, caller }, { agent }) => presentAgent(state, agent, caller),
  });
}
