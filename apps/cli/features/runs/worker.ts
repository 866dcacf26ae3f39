import { type Command, InvalidArgumentError } from 'commander';
import type { Connection } from '#libs/api/client';
import { ClaimSource } from '#libs/domain/runs/events';
import { count } from '#libs/wording/words';
import type { Executor } from '../../../worker/held-run.js';
import { Worker } from '../../../worker/worker.js';
import { integerFrom, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { connectionFailure } from '../../base/connection.js';
import { UsageError } from '../../base/errors.js';
import { asJson, print, warn } from '../../base/output/terminal.js';
import { modeOf } from '../../base/output/words.js';
import { stopSignal } from '../../base/stop-signal.js';
import { statusOf } from './run-lines.js';

interface Options {
  config?: string;
  exec?: string;
  agent?: string[];
  source?: ClaimSource[];
  concurrency: number;
  lease?: number;
}

const SOURCES = ClaimSource.options.join(', ');

function withSource(text: string, earlier: ClaimSource[] = []): ClaimSource[] {
  const { data } = ClaimSource.safeParse(text);
  if (!data) throw new InvalidArgumentError(`Expected one of ${SOURCES}.`);
  return [...earlier, data];
}

export function addWorker(program: Command): void {
  clientCommand(program, 'worker', 'Claim runs and execute them, with a model or with a program of your own')
    .option('--config <file>', "the operator's file, for its models")
    .option('--exec <command>', 'a shell line that gets the claim as JSON on standard input, and prints the output')
    .option('--agent <name>', "only this agent's runs; give it again for more", (name, earlier: string[] = []) => [
      ...earlier,
      validName(name),
    ])
    .option('--source <source>', `only runs from this source (${SOURCES}); give it again for more`, withSource)
    .option('--concurrency <n>', 'how many runs at once', integerFrom(1, 1000), 4)
    .option('--lease <seconds>', 'how long a run outlives a worker that vanishes (default: 60)', integerFrom(1, 86_400))
    .action(connected(work));
}

async function work({ client, connection, json }: Context, options: Options): Promise<void> {
  const tell = (news: object, line: string): void => print(json ? asJson(news) : line);
  const worker = new Worker({
    client,
    execute: await executorFor(options, connection),
    agents: options.agent,
    sources: options.source,
    concurrency: options.concurrency,
    leaseSeconds: options.lease,
    onStart: ({ id, agent, revision, mode, unenforced, status }) =>
      tell(
        { run: id, agent, status },
        `Run ${id} of ${agent} started, on revision ${revision} (${modeOf({ mode, unenforced })}).`,
      ),
    onEnd: ({ id, agent }, run) =>
      tell({ run: id, agent, status: run?.status ?? null }, `Run ${id} ${run ? statusOf(run) : 'was cut short'}.`),
    onOutage: (error) =>
      warn(`${(connectionFailure(error, connection.url) ?? (error as Error)).message} The worker keeps trying.`),
  });
  void stopSignal().then(async () => {
    const again = stopSignal();
    const inHand = worker.drain();
    if (inHand > 0) warn(`Waiting for ${count(inHand, 'run')} to end. Stop the worker again to fail them.`);
    await again;
    process.exitCode = 1;
    await worker.giveUp();
  });
  const runs = options.source ? `${options.source.join(', ')} runs` : 'runs';
  warn(`Waiting for ${runs} of ${options.agent?.join(', ') ?? 'any agent'} at ${connection.url}.`);
  await worker.work();
}

async function executorFor({ config, exec }: Options, connection: Required<Connection>): Promise<Executor> {
  const { readOperatorFile, secretVariables } = await import('../../../server/platform/config/operator-file.js');
  const file = readOperatorFile(config);
  if (exec !== undefined) {
    if (exec.trim() === '') throw new UsageError('--exec is empty, so every run would complete with nothing done.');
    const { program, programEnvironment } = await import('../../../worker/program.js');
    return program(exec, programEnvironment(process.env, connection, secretVariables(file)));
  }
  if (Object.keys(file.models).length === 0) {
    throw new UsageError(
      'The worker has nothing to execute runs with.',
      "Give --config an operator's file that lists `models`, or --exec a program of your own.",
    );
  }
  const [{ Models }, { modelLoop }] = await Promise.all([
    import('#libs/models/models'),
    import('../../../worker/model-loop.js'),
  ]);
  return modelLoop(new Models(file.models), connection.workspace);
}
