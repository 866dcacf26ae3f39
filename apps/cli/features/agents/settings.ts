import type { Command } from 'commander';
import { Settings } from '#libs/domain/agents/settings';
import { readAssignments, valuesTable } from '../../base/assignments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';

export function addSettings(program: Command): void {
  agentCommand(program, 'settings', "Show or change an agent's settings")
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
