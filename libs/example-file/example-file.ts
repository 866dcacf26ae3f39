import { Fault } from '#libs/agent-file/error';
import { utf8Of } from '#libs/agent-file/text';
import { Example } from '#libs/api/routes/trials';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { isJsonObject } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { sameValue } from '#libs/configuration/normalise';
import { csv } from './csv.js';
import type { Entry, Format, NewExample } from './format.js';
import { json, jsonLines } from './json.js';
import { yaml } from './yaml.js';

const FORMATS: Record<string, Format> = {
  '.yaml': yaml,
  '.yml': yaml,
  '.json': json,
  '.jsonl': jsonLines,
  '.ndjson': jsonLines,
  '.csv': csv(','),
  '.tsv': csv('\t'),
};

const BYTE_ORDER_MARK = new TextEncoder().encode('\ufeff');

function inFile<Result>(path: string, work: (format: Format) => Result): Result {
  try {
    const format = Object.entries(FORMATS).find(([ending]) => path.toLowerCase().endsWith(ending))?.[1];
    if (format) return work(format);
    throw new Fault(`The name of a file of examples ends in one of ${Object.keys(FORMATS).join(', ')}.`);
  } catch (error) {
    throw error instanceof Fault ? error.in(path) : error;
  }
}

const asText = (value: unknown): unknown => (['number', 'boolean'].includes(typeof value) ? String(value) : value);

/** In the API's form: `expected` is a criterion, what was left empty is left out, and a number may stand for text. */
function inApiForm({ name, expected, variables, criteria, ...rest }: Record<string, unknown>): object {
  const text = asText(expected ?? '');
  const contains =
    text === '' ? [] : [{ text: `The output contains ${JSON.stringify(text)}`, check: { kind: 'contains', text } }];
  const given = criteria ?? [];
  const all: unknown = Array.isArray(given) ? [...(given as unknown[]), ...contains] : given;
  const values = isJsonObject(variables)
    ? Object.fromEntries(
        Object.entries(variables).flatMap(([key, each]) => (each === null ? [] : [[key, asText(each)]])),
      )
    : (variables ?? {});
  return {
    ...rest,
    name: asText(name ?? undefined),
    variables: sameValue(values, {}) ? undefined : values,
    criteria: sameValue(all, []) ? undefined : all,
  };
}

function checked({ value, line }: Entry, index: number): Example {
  const { data, error } = Example.safeParse(isJsonObject(value) ? inApiForm(value) : value);
  if (data) return data;
  const why = isJsonObject(value) ? listFaults(faultsOf(error)) : 'Expected keys with values, such as "input"';
  throw new Fault(`Example ${index + 1}: ${why}.`, line?.());
}

function examplesIn(format: Format, text: string): Example[] {
  const entries = format.entries(text);
  if (entries.length <= LIMITS.trialExamples) return entries.map(checked);
  const [found, most] = [entries.length, LIMITS.trialExamples].map((amount) => amount.toLocaleString('en'));
  throw new Fault(`A trial takes up to ${most} examples, and these are ${found}.`);
}

/** The path decides the format. Throws an error that starts with the path. */
export function readExamples(bytes: Uint8Array, path: string): Example[] {
  return inFile(path, (format) => {
    const examples = examplesIn(format, utf8Of(bytes));
    if (examples.length === 0) throw new Fault('The file holds no examples.');
    return examples;
  });
}

/** A CSV does not tell line ends apart. */
const withoutReturns = (value: unknown): unknown =>
  JSON.parse(
    JSON.stringify(value ?? null, (_, each: unknown) =>
      typeof each === 'string' ? each.replace(/\r\n?/g, '\n') : each,
    ),
  );

/** The file's bytes with one more example, or undefined if it has that run already. */
export function withExample(bytes: Buffer, path: string, example: NewExample): Buffer | undefined {
  return inFile(path, (format) => {
    const text = utf8Of(bytes);
    const before = examplesIn(format, text);
    if (before.some(({ run }) => run === example.run)) return undefined;
    const longer = format.append(text, example);

    const after = examplesIn(format, longer);
    const { name, ...last } = after.pop() ?? {};
    const wanted = [before, checked({ value: example }, before.length)];
    if (!sameValue(withoutReturns([after, last]), withoutReturns(wanted)))
      throw new Fault('This file cannot hold the input and variables of that run exactly. Keep it in JSON Lines.');
    const mark = bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? [BYTE_ORDER_MARK] : [];
    return Buffer.concat([...mark, Buffer.from(longer)]);
  });
}
