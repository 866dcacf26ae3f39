import type { Command } from 'commander';
import { integerFrom } from '../arguments.js';
import { clientCommand, connected, type Context } from '../client-command.js';
import { UsageError } from '../errors.js';
import { count } from '../output/words.js';
import { confirm, type Yes, yesOption } from '../prompt.js';

interface Options extends Yes {
  run?: string;
  proposal?: string;
  pieces?: string[];
  reason: string;
}

export function addErase(program: Command): void {
  const addPosition = (text: string, earlier: number[]): number[] => [...earlier, integerFrom(0)(text)];
  clientCommand(program, 'erase', 'Erase the content of some events, a run or a proposal, for good')
    .argument('[positions...]', 'the events, as `revline search` lists them', addPosition, [])
    .option('--run <id>', 'every event of this run')
    .option('--proposal <id>', "the rounds of this proposal, and the reviser's transcripts")
    .option('--pieces <names>', 'only the pieces with these names, such as note,input', (text) => text.split(','))
    .requiredOption('--reason <text>', 'why; it goes on record, so do not quote the text')
    .addOption(yesOption())
    .action(connected(erase));
}

async function erase(context: Context, positions: number[], options: Options): Promise<void> {
  const { run, proposal, pieces, reason } = options;
  const targets = [
    ...(positions.length > 0 ? [`the ${positions.length === 1 ? 'event' : 'events'} at ${positions.join(', ')}`] : []),
    ...(run === undefined ? [] : [`run ${run}`]),
    ...(proposal === undefined ? [] : [`proposal ${proposal}`]),
  ];
  if (targets.length === 0) throw new UsageError('Say what to erase: positions, --run or --proposal.');
  const preview = `This erases ${pieces?.join(', ') ?? 'all content'} of ${targets.join(' and ')}. It cannot be undone.`;
  await confirm(context, options, preview, 'Erase?');

  const erasure = await context.client.eraseContent({ positions, run, proposal, pieces, reason });
  const { position, sharedWith, quotedBy } = erasure;
  context.report(erasure, [
    position === null
      ? 'That was erased already.'
      : `Erased ${count(erasure.pieces, 'piece')}, on record at position ${position}.`,
    ...(sharedWith.length > 0 ? [`Other events shared a piece, and lost it too: ${sharedWith.join(', ')}.`] : []),
    ...quotedBy.map((id) => `A proposal may quote it. Erase that with \`revline erase --proposal ${id}\`.`),
    'Earlier backups and exports still hold the text. If it was a secret, replace it.',
  ]);
}
