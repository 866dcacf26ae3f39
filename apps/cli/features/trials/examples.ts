import { existsSync } from 'node:fs';
import { appendFile, writeFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import type { Example } from '#libs/api/routes/trials';
import { LIMITS } from '#libs/configuration/limits';
import { lacksPrompt } from '#libs/configuration/withheld';
import { someText } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, systemReason } from '../../base/errors.js';
import { readBytes } from '../../base/local-files.js';
import { next, shellWord } from '../../base/output/words.js';

export function examplesOption(): Option {
  return new Option('--examples <file>', 'examples in YAML, JSON, JSON Lines or CSV');
}

export async function loadExamples(path: string): Promise<Example[]> {
  const { readExamples } = await import('#libs/example-file/example-file');
  return readExamples(await readBytes(path, LIMITS.trialBytes), path);
}

export function addExamples(program: Command): void {
  const group = program.command('examples').description('Keep examples for trials in a file');
  clientCommand(group, 'add', "Add a run's input and variables to a file of examples")
    .argument('<file>', 'YAML, JSON, JSON Lines or CSV. It is made if it is not there')
    .requiredOption('--run <id>', 'the run')
    .option('--expected <text>', 'text that the output must contain', someText)
    .action(connected(add));
}

async function add(
  { client, report }: Context,
  file: string,
  options: { run: string; expected?: string },
): Promise<void> {
  const { id: run, agent, input, variables, erased } = await client.getRun({ run: options.run });
  if (erased.input) throw new Failure(`The input of run ${run} was erased.`);
  if (lacksPrompt(input)) {
    throw new Failure(
      `This server hides agent source, so it gives the input of run ${run} without its system prompt.`,
      `\`revline try ${agent} --run ${run}\` tries the whole input.`,
    );
  }
  const { withExample } = await import('#libs/example-file/example-file');
  const before = existsSync(file) ? await readBytes(file, LIMITS.trialBytes) : Buffer.alloc(0);
  const after = withExample(before, file, {
    run,
    input,
    variables: variables ?? undefined,
    expected: options.expected,
  });
  if (!after) return report({ file, run, added: false }, `${file} already has run ${run}.`);

  // Where the file only grows, an append cannot lose what it holds, or what another command adds meanwhile.
  const onlyGrows = after.subarray(0, before.length).equals(before);
  await (onlyGrows ? appendFile(file, after.subarray(before.length)) : writeFile(file, after)).catch(
    (error: unknown) => {
      throw new Failure(`Cannot write ${file}: ${systemReason(error)}.`);
    },
  );
  report({ file, run, added: true }, [
    `Added run ${run} to ${file}.`,
    next(`try ${agent} --examples ${shellWord(file)}`),
  ]);
}
