import type { Command } from 'commander';
import type { Client } from '#libs/api/client';
import type { Tool } from '#libs/api/routes/tools/tools';
import { count } from '#libs/wording/words';
import { validName } from '../../base/arguments.js';
import { agentCommand, clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { red, yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { shortened } from './call-lines.js';

export function addTools(program: Command): void {
  const tools = program.command('tools').description("List the connectors' tools, or acknowledge destructive ones");
  clientCommand(tools, 'list', "List the catalog, or what becomes of an agent's tools (the default)", true)
    .argument('[agent]', "an agent's name", validName)
    .action(connected(list));
  agentCommand(tools, 'acknowledge', 'Accept that an agent may call destructive tools for real')
    .argument('<tool...>', 'such as crm.delete_customer')
    .action(connected(acknowledge));
  clientCommand(tools, 'refresh', "Read a connector's list of tools again")
    .argument('<connector>', 'its name')
    .action(connected(refresh));
}

async function list(context: Context, agent: string | undefined): Promise<void> {
  const { client, report } = context;
  const catalog = await collect((page) => client.listTools(page));
  if (agent !== undefined) await listOfAgent(context, agent, catalog);
  else {
    const columns = {
      tool: (tool: Tool) => tool.name,
      effect: (tool: Tool) => tool.effect,
      description: ({ description }: Tool) => description && shortened(description.replace(/\s+/g, ' ')),
    };
    report(catalog, table(catalog, columns, "No tools. The operator's file lists MCP servers under `connectors`."));
  }
  await warnOfConnectors(client);
}

async function listOfAgent({ client, report }: Context, agent: string, catalog: Tool[]): Promise<void> {
  const [{ acknowledged, mode }, { config, unenforced }] = await Promise.all([
    client.getAgent({ agent }),
    client.getActiveRevision({ agent }),
  ]);
  const tools = (config?.tools ?? []).map((name) => ({
    name,
    effect: catalog.find((tool) => tool.name === name)?.effect ?? null,
    unenforced: unenforced.includes(name),
    gated: config?.gates?.includes(name) ?? false,
    acknowledged: acknowledged.includes(name),
  }));
  const handlingOf = (tool: (typeof tools)[number]): string => {
    if (tool.unenforced) return yellow('unenforced: it does not go through the gateway');
    if (tool.effect === null) return red('refused: not in the catalog');
    if (tool.effect !== 'read' && mode === 'dry-run') return 'simulated';
    if (tool.effect === 'destructive' && !tool.acknowledged) return red('refused: not acknowledged');
    return tool.gated ? 'real, once approved' : 'real';
  };
  const lines = table(
    tools,
    { tool: (tool) => tool.name, effect: (tool) => tool.effect, 'a call is': handlingOf },
    `${agent} lists no tools.`,
  );
  report(tools, lines);
}

async function warnOfConnectors(client: Client): Promise<void> {
  for (const { name, problem } of await collect((page) => client.listConnectors(page)))
    if (problem) warn(`${yellow('warning:')} The connector ${name} needs attention. ${problem}`);
}

async function acknowledge({ client, report }: Context, agent: string, tools: string[]): Promise<void> {
  const after = await client.acknowledgeTools({ agent, tools });
  report(after, `Destructive tools that ${agent} may call for real: ${after.acknowledged.join(', ') || 'none'}.`);
}

async function refresh({ client, report }: Context, connector: string): Promise<void> {
  const after = await client.refreshConnector({ connector });
  report(after, `${connector} has ${count(after.tools, 'tool')} in the catalog. ${after.problem ?? ''}`.trimEnd());
  if (after.problem) process.exitCode = 1;
}
