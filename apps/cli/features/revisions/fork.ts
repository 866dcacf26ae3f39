import type { Command } from 'commander';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { next } from '../../base/output/words.js';

interface Options {
  from?: number;
  fromVersion?: number;
  keepBase?: boolean;
  name?: string;
  description?: string;
}

export function addFork(program: Command): void {
  agentCommand(program, 'fork', 'Start a draft, as a copy of a revision')
    .option('--from <revision>', 'copy this revision (default: the active one)', positiveInteger)
    .option('--from-version <version>', 'copy this version of it (default: the latest)', positiveInteger)
    .option('--keep-base', 'be outdated if production has moved on from that revision, so as not to undo it unseen')
    .option('--name <text>', 'what to call the draft')
    .option('--description <text>', 'what it is for')
    .action(connected(fork));
}

async function fork({ client, report }: Context, agent: string, options: Options): Promise<void> {
  const { from, fromVersion, keepBase, name, description } = options;
  const draft = await client.forkRevision({ agent, from, fromVersion, keepBase, name, description });
  const source = `${fromVersion === undefined ? '' : `version ${fromVersion} of `}revision ${draft.forkedFrom}`;
  report(draft, [`Forked draft ${draft.number} of ${agent} from ${source}.`, next(`edit ${agent} ${draft.number}`)]);
}
