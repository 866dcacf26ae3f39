import type { Command } from 'commander';
import { type AsOf, asOfOption, positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { configOf } from './drafts.js';

export function addPull(program: Command): void {
  agentCommand(program, 'pull', "Print an agent's file")
    .option('--revision <n>', 'this revision (default: the active one)', positiveInteger)
    .addOption(asOfOption())
    .action(connected(pull));
}

async function pull(context: Context, agent: string, { revision, asOf }: AsOf & { revision?: number }): Promise<void> {
  const { client, json, report } = context;
  const config = configOf(
    await (revision === undefined
      ? client.getActiveRevision({ agent, asOf })
      : client.getRevision({ agent, revision, asOf })),
  );
  if (json) return report({ name: agent, ...config }, []);
  const { writeAgentFile } = await import('#libs/agent-file/write');
  // A file has to be exact, so this alone is written as it is.
  process.stdout.write(writeAgentFile(agent, config));
}
