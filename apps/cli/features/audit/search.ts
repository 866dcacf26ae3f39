import type { Command } from 'commander';
import type { Finding } from '#libs/api/routes/audit/audit';
import { shortTime } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import type { ConnectionOptions } from '../../base/connection.js';
import { UsageError } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { withProgress } from '../../base/output/progress.js';
import { table } from '../../base/output/table.js';
import { next, shellWord } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { asArguments, textFromInput } from './found.js';

export function addSearch(program: Command): void {
  clientCommand(program, 'search', 'Find every event whose content holds a text, such as a pasted secret')
    .argument('[text]', "the text (default: read from standard input, which keeps it out of the shell's history)")
    .option('-i, --ignore-case', 'find it in upper and lower case alike')
    .action(connected(search));
}

async function search(
  { client, report, json }: Context,
  given: string | undefined,
  { ignoreCase }: { ignoreCase?: boolean },
  command: Command,
): Promise<void> {
  const named = await namingOf(client);
  const text = given ?? (await textFromInput('Text to find: '));
  if (text === '') throw new UsageError('Give the text to find, as an argument or on standard input.');
  const found = await withProgress('Searching {bar} {value}/{total} events', (progress) =>
    collect((page) =>
      client.searchContent(
        { text, ignoreCase, ...page },
        { onPosition: (head) => progress.update(Number(page.cursor ?? 0), head + 1) },
      ),
    ),
  );
  const columns = {
    Position: ({ position }: Finding) => position,
    Time: ({ time }: Finding) => shortTime(time),
    Actor: ({ actor }: Finding) => named(actor),
    Event: ({ type }: Finding) => type,
    Subject: ({ subject }: Finding) => subject,
    'Found in': ({ pieces, inEntry }: Finding) =>
      [...pieces, ...(inEntry ? ['a name, which cannot be erased'] : [])].join(', '),
  };
  const advice = json ? [] : await howToErase(found, (await client.getMe()).sourceHidden, command.optsWithGlobals());
  report(found, [...table(found, columns, 'No event holds that text.'), ...advice]);
}

async function howToErase(found: Finding[], sourceHidden: boolean, flags: ConnectionOptions): Promise<string[]> {
  // The same positions mean other events in another workspace.
  const where = (['url', 'workspace', 'data'] as const).flatMap((flag) =>
    flags[flag] === undefined ? [] : `--${flag} ${shellWord(flags[flag])}`,
  );
  const erase = (what: string): string => next(['erase', what, ...where, '--reason WHY'].join(' '));
  const targets = await asArguments(found);
  return [
    ...(sourceHidden ? ['', 'This server hides source, so none was searched. `revline erase --text` reaches it.'] : []),
    ...(targets === '' ? [] : ['', erase(targets)]),
  ];
}
