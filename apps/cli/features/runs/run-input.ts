import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import { Fault } from '#libs/agent-file/error';
import { textOf } from '#libs/agent-file/text';
import type { SentLabels } from '#libs/api/routes/labels';
import { exactJson } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { Failure, UsageError } from '../../base/errors.js';
import { readBytes } from '../../base/local-files.js';
import { addLabelOptions, type LabelOptions, requestedLabels } from './run-labels.js';

export interface InputOptions extends LabelOptions {
  input?: string;
  text?: string;
  inputFile?: string;
  replay?: string;
}

export function addInputOptions(command: Command, ...more: Option[]): Command {
  const options = [
    new Option('-i, --input <value>', 'the input: JSON if it starts with { or [, and otherwise text'),
    new Option('--text <text>', 'the input, as text whatever it starts with'),
    new Option('--input-file <file>', 'the input from a file (JSON if it ends in .json), or from "-"'),
    ...more,
  ];
  for (const option of options) {
    const others = options.filter((other) => other !== option).map((other) => other.attributeName());
    command.addOption(option.conflicts(others));
  }
  return addLabelOptions(command);
}

interface Input {
  input?: unknown;
  replayOf?: string;
}

export async function requestedInput(options: InputOptions): Promise<Input & SentLabels> {
  return { ...(await inputOf(options)), ...requestedLabels(options) };
}

async function inputOf(options: InputOptions): Promise<Input> {
  const { input, text, inputFile, replay } = options;
  if (inputFile !== undefined) return { input: await inputIn(inputFile) };
  if (input === undefined || !startsAsJson(input)) return { input: input ?? text, replayOf: replay };
  try {
    return { input: exactJson(input) };
  } catch (error) {
    throw new UsageError(`--input is not valid JSON: ${(error as Error).message}.`, 'If it is text, use --text.');
  }
}

async function inputIn(path: string): Promise<unknown> {
  const bytes = await readBytes(path, LIMITS.valueBytes);
  const extension = extname(path).toLowerCase();
  try {
    const text = textOf(bytes);
    return extension === '.json' || (extension === '' && startsAsJson(text)) ? exactJson(text) : text;
  } catch (error) {
    if (error instanceof Fault) throw error.in(path);
    throw new Failure(
      `${path} is not valid JSON: ${(error as Error).message}.`,
      'If it is text, put it in a .txt file.',
    );
  }
}

function startsAsJson(text: string): boolean {
  return /^\s*[{[]/.test(text);
}
