import type { Command } from 'commander';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { chosenRevision, draftArgument, myEdits, placeOf } from './drafts.js';

export function addDiscard(program: Command): void {
  agentCommand(program, 'discard', 'Throw away your unsaved edits of a draft')
    .addArgument(draftArgument())
    .action(connected(discard));
}

async function discard({ client, report }: Context, agent: string, number?: number): Promise<void> {
  const draft = await chosenRevision(client, agent, number);
  const edits = await myEdits(client, draft);
  report(
    await client.discardEdits({ ...placeOf(draft), ifMatch: edits?.tag }),
    `${edits ? 'Discarded your' : 'You have no'} edits of revision ${draft.number} of ${agent}.`,
  );
}
