import type { Command } from 'commander';
import { Settings } from '#libs/domain/agents/settings';
import { agentArgument } from '../../base/arguments.js';
import { readAssignments, valuesTable } from '../../base/assignments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';

export function addSettings(program: Command): void {
  clientCommand(program, 'settings', "Show or change an agent's settings")
    .addArgument(agentArgument())
    .argument('[key=value...]', `any of ${Object.keys(Settings.shape).join(', ')}`)
    .action(connected(showOrChange));
}

async function showOrChange({ client, report }: Context, agent: string, words: string[]): Promise<void> {
  const changes = readAssignments(Settings, words);
  const { settings } = await (words.length > 0
    ? client.changeSettings({ agent, ...changes })
    : client.getAgent({ agent }));
  report(settings, valuesTable(Settings, settings));
}
