import type { Command } from 'commander';
import type { Client } from '#libs/api/client';
import type { Configuration } from '#libs/configuration/schema';
import { positiveInteger, someText, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { loadAgentFile } from '../../base/local-files.js';
import { canAsk, readLine } from '../../base/prompt.js';
import { converse } from './conversation.js';

interface Options {
  agent?: string;
  proposal?: string;
  message?: string;
  model?: string;
  file?: string;
  from?: number;
}

export function addRevise(program: Command): void {
  clientCommand(program, 'revise', 'Work out a change with a model, from a run that went wrong or from the agent alone')
    .argument('[run]', 'the id of the run to start from')
    .option('--agent <name>', 'start from this agent alone', validName)
    .option('--proposal <id>', 'go on with this proposal')
    .option('-m, --message <text>', 'what should change, or your reply (default: asked for on a terminal)', someText)
    .option('--model <provider:model>', 'the authoring model')
    .option('--file <file>', 'a finished change, as an agent file, in place of a model')
    .option(
      '--from <revision>',
      'the revision that the file was made from; refused if it is no longer active',
      positiveInteger,
    )
    .action(connected(revise));
}

async function revise(context: Context, run: string | undefined, options: Options): Promise<void> {
  const { client } = context;
  const { agent, proposal, model, file, from } = options;
  if ([run, agent, proposal].filter(Boolean).length !== 1)
    throw new UsageError('Name one of a run, --agent or --proposal.');
  if (model && file) throw new UsageError('Give --model or --file, not both.');
  if (!proposal && !model && !file)
    throw new UsageError('Give --model PROVIDER:MODEL, or a finished change with --file.');
  if (from && !file) throw new UsageError('--from is about a --file.');
  if (proposal && !options.message && !model && !file) return converse(context, await client.getProposal({ proposal }));

  const message = options.message ?? (canAsk() ? await readLine('What should change?') : '');
  if (!message) throw new UsageError('Say what should change, with -m TEXT.');
  const author = file ? await finishedChange(client, file, run, options) : { model };
  const opening = { instruction: message, ...author };
  const opened = proposal
    ? client.replyToProposal({ proposal, message, ...author })
    : run
      ? client.proposeFromRun({ run, ...opening })
      : client.proposeForAgent({ agent: agent!, ...opening });
  return converse(context, await opened);
}

async function finishedChange(
  client: Client,
  file: string,
  run: string | undefined,
  { agent, proposal, from }: Options,
): Promise<{ config: Configuration; hash?: string }> {
  const { config } = await loadAgentFile(file);
  if (!from) return { config };
  agent ??= (await (proposal ? client.getProposal({ proposal }) : client.getRun({ run: run! }))).agent;
  return { config, hash: (await client.getRevision({ agent, revision: from })).hash };
}
