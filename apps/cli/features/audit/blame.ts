import type { Command } from 'commander';
import type { Blame } from '#libs/api/routes/audit/audit';
import { itemInWords } from '#libs/wording/blame';
import { shortTime } from '#libs/wording/words';
import { type AsOf, asOfOption, positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { namingOf } from '../../base/people.js';

type Line = Omit<Blame['lines'][number], 'text'>;

function whereWritten({ writtenIn, proposal }: Line): string | undefined {
  if (proposal !== null) return `proposal ${proposal}`;
  return writtenIn ? `${writtenIn.agent} ${writtenIn.revision}` : undefined;
}

export function addBlame(program: Command): void {
  agentCommand(program, 'blame', 'Show which revision and member brought in each line, tool, limit and so on')
    .argument('[revision]', "a revision's number (default: the active one)", positiveInteger)
    .addOption(asOfOption())
    .action(connected(blame));
}

async function blame(
  { client, report }: Context,
  agent: string,
  revision: number | undefined,
  { asOf }: AsOf,
): Promise<void> {
  const named = await namingOf(client);
  const blamed = await client.getBlame({ agent, revision, asOf });
  while (blamed.next !== null) {
    const { lines, next } = await client.getBlame({ agent, cursor: blamed.next, asOf });
    Object.assign(blamed, { lines: blamed.lines.concat(lines), next });
  }
  const lines = blamed.lines.map((line, index) => ({ ...line, number: index + 1 }));
  const origins = new Map<string, Line>(
    [...lines, ...blamed.fields].map((line) => [
      [line.revision, line.member, line.commit, whereWritten(line), line.description].join(),
      line,
    ]),
  );
  const whoAndWhen = {
    Revision: (line: Line) => yellow(`${line.revision}${line.uncertain ? '?' : ''}`),
    Member: ({ member }: Line) => named(member),
    Saved: ({ time }: Line) => shortTime(time),
  };
  const width = Math.max('Line'.length, String(lines.length).length);
  const margins = table(lines, { ...whoAndWhen, Line: ({ number }) => String(number).padStart(width) }, '');
  const fields = table(blamed.fields, { ...whoAndWhen, Field: ({ field }) => field, Item: itemInWords }, '');
  report(blamed, [
    // The text stays out of the table, which would turn its tabs into spaces.
    ...margins.map((margin, row) => `${margin}  ${lines[row - 1]?.text ?? ''}`.trimEnd()),
    '',
    ...(blamed.fields.length > 0 ? [...fields, ''] : []),
    ...table(
      [...origins.values()].sort((left, right) => left.revision - right.revision),
      {
        Revision: (line) => yellow(String(line.revision)),
        Member: ({ member }) => named(member),
        From: (line) => line.commit?.slice(0, 7) ?? whereWritten(line),
        Description: ({ description }) => description,
      },
      '',
    ),
    ...([...lines, ...blamed.fields].some(({ uncertain }) => uncertain)
      ? ['', '? It may come from an earlier version that was erased.']
      : []),
  ]);
}
