import type { Command } from 'commander';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { chosenRevision, draftArgument, placeOf } from './drafts.js';

export function addAbandon(program: Command): void {
  agentCommand(program, 'abandon', 'Give up a draft').addArgument(draftArgument()).action(connected(abandon));
}

async function abandon({ client, report }: Context, agent: string, number?: number): Promise<void> {
  const draft = await client.abandonDraft(placeOf(await chosenRevision(client, agent, number)));
  report(draft, `Abandoned draft ${draft.number} of ${agent}. It stays in history, and can be forked.`);
}
