import type { Reopening } from '#libs/api/routes/scheduling/queues';
import { count, shortTime } from '#libs/wording/words';
import type { Context } from '../../base/client-command.js';
import { Failure, isProblem } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { bold, yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { type Naming, namingOf } from '../../base/people.js';
import { canAsk, confirm, type Yes } from '../../base/prompt.js';
import { argumentsOf, callStatusOf } from '../tools/call-lines.js';

function wrote({ writes, writesCut }: Reopening): boolean {
  return writes.length > 0 || writesCut;
}

function writeLines(cases: Reopening[], named: Naming): string[] {
  const writes = cases.flatMap(({ id, writes: own }) => own.map((write) => ({ id, call: { ...write, reply: null } })));
  const unsure = writes.filter(({ call }) => call.status === 'unknown' || call.status === 'in-flight').length;
  const lines = table(
    writes,
    {
      case: ({ id }) => id,
      by: ({ call }) => `${call.agent} ${call.revision}`,
      made: ({ call }) => shortTime(call.calledAt),
      status: ({ call }) => callStatusOf(call, named),
      tool: ({ call }) => call.tool,
      arguments: ({ call }) => argumentsOf(call),
    },
    'None that this token reaches.',
  );
  return [
    bold('Real writes that a new run may make again:'),
    ...lines,
    ...cases.filter(({ writesCut }) => writesCut).map(({ id }) => `Case ${id} made more than are shown.`),
    ...(unsure > 0
      ? [yellow(`${count(unsure, 'write')} may or may not have been made. Look in that system first.`)]
      : []),
  ];
}

/** A script that cannot be asked has not agreed to pay twice, so there real writes need `--yes`. */
async function agree(context: Context, options: Yes, cases: Reopening[], what: string): Promise<void> {
  const writers = cases.filter(wrote);
  const lines = [
    ...(writers.length > 0
      ? writeLines(writers, await namingOf(context.client))
      : ['No real writes went through the gateway.']),
    '',
    what,
  ];
  if (writers.length === 0 || options.yes || canAsk()) return confirm(context, options, lines, 'Reopen?');
  warn(lines);
  throw new Failure('Nothing was reopened, since real writes may be repeated.', 'To reopen all the same, add --yes.');
}

function explainUnseen(error: unknown, reopened = 0): never {
  if (!isProblem(error, 'writes-unseen')) throw error;
  const message = `A case with real writes has ended since they were shown. Reopened so far: ${reopened}.`;
  throw new Failure(message, 'Run the command again.', error);
}

export async function reopenCase(context: Context, queue: string, id: string, options: Yes): Promise<void> {
  const { client, report } = context;
  const place = { queue, case: id };
  const reopened = await client.reopenCase(place).catch(async (error: unknown) => {
    if (!isProblem(error, 'writes-unseen')) throw error;
    const preview = await client.previewReopenCase(place);
    await agree(context, options, [preview], `Case ${id} will run again.`);
    return client.reopenCase({ ...place, seenThrough: preview.position }).catch(explainUnseen);
  });
  report(reopened, `Case ${id} is pending.`);
}

export async function reopenHandled(context: Context, agent: string, revision: number, options: Yes): Promise<void> {
  const { client, report } = context;
  // Every page is read as of the first, so that no case can end unseen before the position that is sent.
  let asOf: number | undefined;
  const onPosition = (position: number): void => void (asOf ??= position);
  const found = await collect((page) =>
    client.previewReopenHandledCases({ agent, revision, asOf, ...page }, { onPosition }),
  );
  const cases = found.filter(({ erased }) => !erased);
  if (cases.length < found.length)
    warn(`Left out ${count(found.length - cases.length, 'case')} whose input was erased.`);
  if (cases.length === 0) return report({ reopened: 0 }, `Revision ${revision} of ${agent} left no case to reopen.`);

  const handled = `${count(cases.length, 'case')} that revision ${revision} of ${agent} handled`;
  await agree(context, options, cases, `${handled} will run again, completed ones too.`);
  let reopened = 0;
  let cursor: string | undefined;
  do {
    const page = await client
      .reopenHandledCases({ agent, revision, cursor, seenThrough: asOf })
      .catch((error: unknown) => explainUnseen(error, reopened));
    reopened += page.reopened;
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
  report({ reopened }, `Reopened ${count(reopened, 'case')}.`);
}
