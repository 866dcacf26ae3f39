import { createInterface } from 'node:readline';
import { text as readText } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Finding } from '#libs/api/routes/audit';
import { clientCommand, connected, type Context } from '../client-command.js';
import { UsageError } from '../errors.js';
import { collect } from '../lists.js';
import { withProgress } from '../output/progress.js';
import { table } from '../output/table.js';
import { next, shortTime } from '../output/words.js';
import { canAsk } from '../prompt.js';

export function addSearch(program: Command): void {
  clientCommand(program, 'search', 'Find every event whose content holds a text, such as a pasted secret')
    .argument('[text]', "case matters (default: read from standard input, which keeps it out of the shell's history)")
    .action(connected(search));
}

async function textFromInput(): Promise<string> {
  if (!canAsk()) return (await readText(process.stdin)).replace(/\r?\n$/, '');
  process.stderr.write('Text to find: ');
  for await (const line of createInterface({ input: process.stdin })) return line;
  return '';
}

async function search({ client, report }: Context, given: string | undefined): Promise<void> {
  const text = given ?? (await textFromInput());
  if (text === '') throw new UsageError('Give the text to find, as an argument or on standard input.');
  const found = await withProgress('Searching {bar} {value}/{total} events', (progress) =>
    collect((page) =>
      client.searchContent(
        { text, ...page },
        { onPosition: (head) => progress.update(Number(page.cursor ?? 0), head + 1) },
      ),
    ),
  );
  const columns = {
    Position: ({ position }: Finding) => position,
    Time: ({ time }: Finding) => shortTime(time),
    Actor: ({ actor }: Finding) => actor,
    Event: ({ type }: Finding) => type,
    Subject: ({ subject }: Finding) => subject,
    'Found in': ({ pieces, inEntry }: Finding) =>
      [...pieces, ...(inEntry ? ['a name, which cannot be erased'] : [])].join(', '),
  };
  report(found, [...table(found, columns, 'No event holds that text.'), ...howToErase(found)]);
}

function howToErase(found: Finding[]): string[] {
  const erasable = found.filter(({ pieces }) => pieces.length > 0);
  if (erasable.length === 0) return [];
  const names = new Set(erasable.flatMap(({ pieces }) => pieces));
  return [
    '',
    next(`erase ${erasable.map(({ position }) => position).join(' ')} --pieces ${[...names].join()} --reason WHY`),
  ];
}
