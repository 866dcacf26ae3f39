import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { allItems, type Client } from '#libs/api/client';
import type { Run } from '#libs/api/routes/runs';
import { LIMITS } from '#libs/configuration/limits';
import { kindOfPiece } from '#libs/domain/audit/source';
import { withoutPrompts } from '#libs/transcripts/prompts';
import { count } from '#libs/wording/words';
import type { Context } from '../../base/client-command.js';
import { Failure, systemReason } from '../../base/errors.js';
import { collect } from '../../base/lists.js';

const FILE = 'runs.jsonl';
const RUNS_AT_ONCE = 16;

async function lineOf(client: Client, run: string): Promise<string> {
  const { agent, status, startedAt, finishedAt, user, conversation, tags, variables, input, output } =
    await client.getRun({ run });
  const steps = await collect((page) => client.listSteps({ run, ...page }));
  const shown = new Set(['input', 'steps', 'output', 'user', 'conversation', 'tags', 'variables']);
  const events = (await collect((page) => client.listEvents({ run, ...page }))).flatMap(({ entry, content }) => {
    const plain = Object.entries(content).filter(([name]) => !shown.has(name) && kindOfPiece(entry, name) === 'plain');
    if (plain.length === 0 && entry.type !== 'RunScored') return [];
    const { tool, name, value } = entry.data;
    const pieces = Object.fromEntries(plain.map(([piece, held]) => [piece, held?.value]));
    return { type: entry.type, time: entry.time, tool, name, value, ...pieces };
  });
  const own = { run, agent, status, startedAt, finishedAt, user, conversation, tags, variables, input, output };
  return `${JSON.stringify(withoutPrompts({ ...own, steps: steps.map(({ step }) => step), events }))}\n`;
}

/** A case that has had a run is told by that. */
async function* waitingCases(client: Client, user: string): AsyncGenerator<string, void> {
  for await (const { name: queue } of allItems((cursor) => client.listQueues({ cursor }))) {
    const pending = { queue, status: 'pending', limit: LIMITS.pageItems } as const;
    for await (const found of allItems((cursor) => client.listCases({ ...pending, cursor }))) {
      const { id, addedAt, conversation, tags, variables, input } = found;
      if (found.user === user && found.run === null)
        yield `${JSON.stringify({ case: id, queue, addedAt, user, conversation, tags, variables, input })}\n`;
    }
  }
}

/** What a person's runs hold, a run a line. It has no configuration, and no verdict's reason, which may quote one. */
export async function exportPerson({ client, report }: Context, user: string, out: string): Promise<void> {
  if ((await client.getMe()).role !== 'admin') throw new Failure("Only an admin may export a person's data.");
  let [runs, cases] = [0, 0];
  async function* lines(): AsyncGenerator<string, void> {
    // First, so that one which starts meanwhile is not missed.
    for await (const line of waitingCases(client, user)) {
      yield line;
      cases++;
    }
    const found = Readable.from(allItems((cursor) => client.listRuns({ user, order: 'asc', cursor })));
    for await (const line of found.map(({ id }: Run) => lineOf(client, id), { concurrency: RUNS_AT_ONCE })) {
      yield line as string;
      runs++;
    }
  }
  const [file, partial] = [join(out, FILE), join(out, `${FILE}.partial`)];
  try {
    await mkdir(out, { recursive: true, mode: 0o700 });
    await writeFile(partial, lines(), { mode: 0o600 });
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    const failure = error as NodeJS.ErrnoException;
    throw failure.syscall ? new Failure(`Cannot write the export to ${out}: ${systemReason(failure)}.`) : error;
  }
  report({ out, user, runs, cases }, [
    `Exported ${count(runs, 'run')}${cases > 0 ? ` and ${count(cases, 'waiting case')}` : ''} to ${file}.`,
    'Read it before you send it: a transcript may speak of other people.',
  ]);
}
