import { type Command, InvalidArgumentError } from 'commander';
import type { Erasure } from '#libs/api/routes/audit/audit';
import { personErased } from '#libs/wording/erasures';
import { count } from '#libs/wording/words';
import { integerFrom } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { type Found, parseFound, readFound, textFromInput } from './found.js';

interface Options extends Yes {
  user?: string;
  conversation?: string;
  run?: string[];
  proposal?: string[];
  found?: string[];
  text?: boolean;
  pieces?: string[];
  reason?: string;
}

/** So many fit in the body of a request. */
const FOUND_AT_ONCE = 30_000;

function addTarget(text: string, earlier: (number | Found)[]): (number | Found)[] {
  const target = text.includes(':') ? parseFound(text) : integerFrom(0)(text);
  if (target === undefined) throw new InvalidArgumentError('Expected a position, or one with a piece such as 41:note.');
  return [...earlier, target];
}

export function addErase(program: Command): void {
  const add = (text: string, earlier: string[] = []): string[] => [...earlier, text];
  const addNames = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')];
  clientCommand(
    program,
    'erase',
    'Erase a user, a conversation, a text, or the content of some events, a run or a proposal, for good',
  )
    .argument('[positions...]', 'whole events, or single pieces such as 41:note', addTarget, [])
    .option('--user <id>', "all that this person's runs hold, and what was made from them")
    .option('--conversation <id>', 'the same for a conversation')
    .option('--found <file>', 'the pieces that `revline search` listed in this file', add)
    .option('--text', 'every piece that holds a text, which is read from standard input')
    .option('--run <id>', 'every event of this run', add)
    .option('--proposal <id>', "the rounds of this proposal, and the reviser's transcripts", add)
    .option('--pieces <names>', 'only the pieces with these names, such as note,input', addNames)
    .option('--reason <text>', 'why; it goes on record, so do not quote the text. Only a person needs none')
    .addOption(yesOption())
    .action(connected(erase));
}

async function erase(context: Context, given: (number | Found)[], options: Options): Promise<void> {
  const { user, conversation, run = [], proposal = [], pieces } = options;
  const reason = options.reason ?? ((user ?? conversation) === undefined ? undefined : 'No reason was given.');
  if (reason === undefined) throw new UsageError('Say why, with --reason.');
  const positions = given.filter((target) => typeof target === 'number');
  const listed = await Promise.all((options.found ?? []).map(readFound));
  const found = [...given.filter((target) => typeof target !== 'number'), ...listed.flat()];
  const text = options.text ? await textFromInput('Text to erase: ') : undefined;
  const targets = [
    ...(positions.length > 0
      ? [`the content of the ${positions.length === 1 ? 'event' : 'events'} at ${positions.join(', ')}`]
      : []),
    ...(found.length > 0 ? [count(found.length, 'listed piece')] : []),
    ...(text === undefined ? [] : ['every piece that holds the text']),
    ...Object.entries({ user, conversation }).flatMap(([label, id]) =>
      id === undefined ? [] : `all that the runs of ${label} ${JSON.stringify(id)} hold`,
    ),
    ...run.map((id) => `the content of run ${id}`),
    ...proposal.map((id) => `the content of proposal ${id}`),
  ];
  if (targets.length === 0)
    throw new UsageError('Say what to erase: --user, --conversation, positions, --found, --text, --run or --proposal.');
  const only = pieces ? `, but only the pieces named ${pieces.join(', ')}` : '';
  const preview = `This erases ${targets.join(' and ')}${only}. It cannot be undone.`;
  await confirm(context, options, preview, 'Erase?');

  const { client } = context;
  const first = { user, conversation, positions, text, run, proposal, found: found.slice(0, FOUND_AT_ONCE) };
  let erasure = await client.eraseContent({ ...first, pieces, reason });
  for (let next = FOUND_AT_ONCE; next < found.length; next += FOUND_AT_ONCE)
    erasure = sum(
      erasure,
      await client.eraseContent({ found: found.slice(next, next + FOUND_AT_ONCE), pieces, reason }),
    );
  const hidden = text !== undefined && (await client.getMe()).sourceHidden;
  context.report(erasure, [
    ...(erasure.request === undefined ? describe(erasure) : personErased(erasure)),
    ...(hidden ? ['Hidden source that an active revision or an open run uses was not searched.'] : []),
  ]);
}

function sum(first: Erasure, second: Erasure): Erasure {
  return {
    position: second.position ?? first.position,
    pieces: first.pieces + second.pieces,
    sharedWith: [...new Set([...first.sharedWith, ...second.sharedWith])],
    quotedBy: [...new Set([...first.quotedBy, ...second.quotedBy])],
  };
}

function describe({ position, pieces, sharedWith, quotedBy }: Erasure): string[] {
  if (pieces === 0) return ['No piece holds that text, so nothing was erased.'];
  return [
    position === null
      ? 'That was erased already.'
      : `Erased ${count(pieces, 'piece')}, on record at position ${position}.`,
    ...(sharedWith.length > 0 ? [`Other events shared a piece, and lost it too: ${sharedWith.join(', ')}.`] : []),
    ...quotedBy.map((id) => `A proposal may quote it. Erase that with \`revline erase --proposal ${id}\`.`),
    'Earlier backups and exports still hold the text. If it was a secret, replace it.',
  ];
}
