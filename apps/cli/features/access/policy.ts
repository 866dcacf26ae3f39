import type { Command } from 'commander';
import { Policy } from '#libs/domain/workspace/events';
import { readAssignments, valuesTable } from '../../base/assignments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';

export function addPolicy(program: Command): void {
  clientCommand(program, 'policy', "Show or change the workspace's policy")
    .argument('[key=value...]', `any of ${Object.keys(Policy.shape).join(', ')}`)
    .action(connected(showOrChange));
}

async function showOrChange({ client, report }: Context, words: string[]): Promise<void> {
  const policy = await (words.length > 0 ? client.changePolicy(readAssignments(Policy, words)) : client.getPolicy());
  report(policy, valuesTable(Policy, policy));
}
