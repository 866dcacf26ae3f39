import type { Command } from 'commander';
import { agentArgument } from '../arguments.js';
import { clientCommand, connected, type Context } from '../client-command.js';
import { modeOf } from '../output/words.js';

/** These only make an agent safer, or undo a pause, so they never ask. */
const SWITCHES = [
  ['dry-run', 'returnToDryRun', "Stop an agent's real writes, at once"],
  ['pause', 'pauseAgent', 'Let an agent start nothing but simulated test runs'],
  ['resume', 'resumeAgent', 'End a pause'],
] as const;

export function addSwitches(program: Command): void {
  for (const [name, route, description] of SWITCHES) {
    const flip = async ({ client, report }: Context, agent: string): Promise<void> => {
      const after = await client[route]({ agent });
      report(after, `${agent}: revision ${after.activeRevision} is active (${modeOf(after)}).`);
    };
    clientCommand(program, name, description).addArgument(agentArgument()).action(connected(flip));
  }
}
