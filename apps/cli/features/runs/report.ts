import type { Command } from 'commander';
import { Fault } from '#libs/agent-file/error';
import { utf8Of } from '#libs/agent-file/text';
import type { ReportResult } from '#libs/api/routes/reports';
import { exactJson, isJsonObject } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { count } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
import { readBytes } from '../../base/local-files.js';

const FILE_BYTES = 128 * 2 ** 20;
const BATCH_BYTES = LIMITS.bodyBytes - '{"runs":[]}'.length;

export function addReport(program: Command): void {
  clientCommand(program, 'report', 'Record runs that have already happened in your own application')
    .argument('<file>', 'JSON Lines with one run on each, or a JSON list of runs. "-" is standard input')
    .action(connected(report));
}

async function report({ client, report }: Context, path: string): Promise<void> {
  const runs = await runsIn(path);
  const items: ReportResult[] = [];
  for (const batch of [...batchesOf(runs, path)]) items.push(...(await client.reportRuns({ runs: batch })).items);

  const countOf = (wanted: ReportResult['result']): number => items.filter(({ result }) => result === wanted).length;
  const refusals = items.flatMap(({ id, result, code, detail }, index) =>
    result === 'refused' ? [`Run ${index + 1}${id ? ` (${id})` : ''} was refused: ${detail ?? code}`] : [],
  );
  report({ items }, [
    ...refusals,
    `Recorded ${count(countOf('recorded'), 'run')}. Already on record: ${countOf('duplicate')}. Refused: ${refusals.length}.`,
  ]);
  if (refusals.length > 0) process.exitCode = 1;
}

async function runsIn(path: string): Promise<unknown[]> {
  let text: string;
  try {
    text = utf8Of(await readBytes(path, FILE_BYTES));
  } catch (error) {
    throw error instanceof Fault ? error.in(path) : error;
  }
  const parse = (json: string, place: string): unknown => {
    try {
      return exactJson(json);
    } catch (error) {
      throw new Failure(`${place} is not valid JSON: ${(error as Error).message}.`, 'Nothing was sent.');
    }
  };
  // In JSON Lines the first line is a whole object.
  const values = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(text.replaceAll(/[\u2028\u2029]/g, ' '))
    ? text
        .split(/\r\n?|\n/)
        .flatMap((line, index) => (line.trim() ? [parse(line, `Line ${index + 1} of ${path}`)] : []))
    : [text.trim() ? parse(text, path) : []];
  const runs = values.flatMap((value) => (isJsonObject(value) && Array.isArray(value.runs) ? value.runs : value));
  if (runs.length === 0) throw new Failure(`${path} holds no runs.`);
  return runs;
}

function* batchesOf(runs: unknown[], path: string): Generator<unknown[], void> {
  let [batch, bytes]: [unknown[], number] = [[], 0];
  for (const [index, run] of runs.entries()) {
    const size = Buffer.byteLength(JSON.stringify(run)) + 1;
    if (size > BATCH_BYTES) {
      const limit = `the limit of ${LIMITS.bodyBytes / 2 ** 20} MiB`;
      throw new Failure(`Run ${index + 1} of ${path} is larger than ${limit}.`, 'Nothing was sent.');
    }
    if (batch.length === LIMITS.listItems || bytes + size > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(run);
    bytes += size;
  }
  yield batch;
}
