import type { Command } from 'commander';
import { actorName } from '#libs/wording/people';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { details } from '../../base/output/table.js';

export function addWhoami(program: Command): void {
  clientCommand(program, 'whoami', 'Say whose token is in use, and on which server').action(connected(whoami));
}

async function whoami({ client, connection: { url, workspace }, report }: Context): Promise<void> {
  const me = await client.getMe();
  report(
    { ...me, workspace, url },
    details({
      Member: actorName(me.name, me.person),
      'Signed in': me.signedIn && 'yes',
      Role: me.role,
      Agents: me.agents?.join(', '),
      Workspace: workspace,
      Server: url,
    }),
  );
}
