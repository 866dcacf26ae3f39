import type { Command } from 'commander';
import type { Agent } from '#libs/api/routes/agents';
import { type AsOf, asOfOption } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { modeOf } from '../../base/output/words.js';

export function addAgents(program: Command): void {
  clientCommand(program, 'agents', 'List the agents')
    .option('--tool <name>', 'only those whose active revision or candidate lists this tool')
    .option('--model <name>', 'the same, for a model')
    .addOption(asOfOption())
    .action(connected(listAgents));
}

async function listAgents(
  { client, report }: Context,
  { asOf, tool, model }: AsOf & { tool?: string; model?: string },
): Promise<void> {
  const agents = await collect((page) => client.listAgents({ asOf, tool, model, ...page }));
  const lines = table(
    agents.toSorted((left, right) => left.name.localeCompare(right.name)),
    {
      name: (agent) => agent.name,
      active: (agent) => agent.activeRevision,
      ...(agents.some((agent) => agent.candidateRevision) && { candidate: (agent: Agent) => agent.candidateRevision }),
      mode: modeOf,
      title: (agent) => agent.title,
    },
    (tool ?? model)
      ? 'No agent matches.'
      : 'No agents. Add one with `revline push FILE`, or a whole repository with `revline import REPO`.',
  );
  report(agents, lines);
}
