import { type Command, InvalidArgumentError } from 'commander';
import { validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { namingOf } from '../../base/people.js';
import { scoreLine } from '../runs/run-lines.js';

export function addScore(program: Command): void {
  clientCommand(program, 'score', 'Give a run a score, in place of its earlier one of that name')
    .argument('<run>', 'its id')
    .argument('<name>', 'such as helpful', validName)
    .argument('<value>', 'a number, true or false', scoreValue)
    .option('-m, --comment <text>', 'why')
    .action(connected(score));
}

function scoreValue(text: string): number | boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number such as 4.5, true or false.');
}

async function score(
  { client, report }: Context,
  run: string,
  name: string,
  value: number | boolean,
  { comment }: { comment?: string },
): Promise<void> {
  const named = await namingOf(client);
  const given = await client.scoreRun({ run, name, value, comment });
  report(given, `Scored run ${run}. ${scoreLine(given, named)}`);
}
