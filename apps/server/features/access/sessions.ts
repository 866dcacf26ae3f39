import { randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { noop } from 'rxjs';
import { signIn, signOut } from '#libs/domain/access/sign-in';
import { notFound, Refusal } from '#libs/domain/kernel/refusal';
import type { CommandDefinition } from '../../platform/bus/endpoint.js';
import { RunCommand } from '../../platform/bus/run-command.js';
import { openSession, type Session, systemSession } from '../../platform/bus/session.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { type Claims, IdentityProvider } from './identity-provider.js';

/** Begins and ends the sessions of people. They are events, so every node knows of them at once. */
@Injectable()
export class Sessions {
  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(IdentityProvider) private readonly provider: IdentityProvider,
    @Inject(CommandBus) private readonly commands: CommandBus,
  ) {}

  /** Gives the session's secret. */
  async begin(name: string, { subject, groups, description }: Claims): Promise<string> {
    const role = [...this.provider.rolesOf(name)].find(([group]) => groups.includes(group))?.[1];
    const entry = await this.workspaces.enter(name, noop);
    if (!entry) throw notFound(`workspace "${name}"`);
    const { keys } = entry.workspace;
    const token = `rvs_${randomBytes(32).toString('base64url')}`;
    const arrival = { ...this.provider.identityOf(keys, subject), role, description };
    const session = systemSession(entry.workspace, '@sign-in');
    if (await this.run(session, (context) => signIn(context, arrival, keys.tokenHash(token)))) return token;
    throw new Refusal(
      'forbidden',
      `None of your groups has a role in the workspace ${name}. Ask an admin, and tell them that your subject is ${subject}.`,
    );
  }

  /** One that has ended already is no fault. */
  async end(workspace: string, token: string): Promise<void> {
    try {
      const session = await openSession(this.workspaces, workspace, token);
      if (!session.caller.signedIn) throw new Refusal('invalid', 'That is a token, and no session. Revoke it instead.');
      await this.run(session, (context) => signOut(context, context.keys.tokenHash(token)));
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'unauthenticated')) throw error;
    }
  }

  private async run(session: Session, decide: CommandDefinition['decide']): Promise<unknown> {
    const definition: CommandDefinition = { permission: 'member', decide, answer: (_, _input, outcome) => outcome };
    session.workspace.usage.hold();
    try {
      return (await this.commands.execute(new RunCommand(definition, { session, input: noop }))).answer;
    } finally {
      session.workspace.usage.release();
    }
  }
}
