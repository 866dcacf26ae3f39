import { type Command, Option } from 'commander';
import type { RunEvaluation } from '#libs/api/routes/evaluations';
import { shortTime } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { dim, green, red, yellow } from '../../base/output/style.js';
import { type Naming, namingOf } from '../../base/people.js';

interface Options {
  pass?: string[];
  fail?: string[];
  reason?: string;
  retry?: boolean;
}

export function addVerdicts(program: Command): void {
  clientCommand(program, 'verdicts', "Show a run's verdicts, or why it lacks them; or give your own")
    .argument('<run>', 'its id')
    .option('--pass <criterion...>', 'it met these criteria, by id')
    .option('--fail <criterion...>', 'it missed these')
    .option('-m, --reason <text>', 'why')
    .addOption(new Option('--retry', 'ask again the checks and models that failed').conflicts(['pass', 'fail']))
    .action(connected(verdicts));
}

async function verdicts(
  { client, report }: Context,
  run: string,
  { pass = [], fail = [], reason, retry }: Options,
): Promise<void> {
  const given = [
    ...pass.map((criterion) => ({ criterion, passed: true, reason })),
    ...fail.map((criterion) => ({ criterion, passed: false, reason })),
  ];
  if (reason !== undefined && given.length === 0)
    throw new UsageError('A reason needs a verdict: add --pass or --fail.');
  const evaluation = await (given.length > 0
    ? client.evaluateRun({ run, verdicts: given })
    : retry
      ? client.retryJudging({ run })
      : client.getRunEvaluation({ run }));
  const { agent, status, hasIssues, criteria } = evaluation;
  const named = await namingOf(client);
  report(evaluation, [
    `Run ${evaluation.run} of ${agent}: ${status}${hasIssues ? ', with issues' : ''}.`,
    ...criteria.flatMap((criterion) => criterionLines(criterion, named)),
  ]);
}

function criterionLines(
  { id, text, severity, verdict, unjudged }: RunEvaluation['criteria'][number],
  named: Naming,
): string[] {
  const mark = verdict ? (verdict.passed ? green('met     ') : red('missed  ')) : yellow('unjudged');
  const source = verdict && (verdict.model ?? (verdict.source === 'check' ? 'its check' : named(verdict.by)));
  const notes = [
    source && `By ${source}.`,
    verdict?.reason,
    unjudged && (unjudged.reason ?? `It waits for its ${unjudged.waitsFor}.`),
    unjudged?.retryAt && `The next attempt is at ${shortTime(unjudged.retryAt)}.`,
    unjudged?.waitsFor === 'retry-by-hand' && '--retry tries again.',
  ].filter(Boolean);
  return [
    '',
    `${mark}  ${text ?? '(not available)'} ${dim(`${severity}, ${id}`)}`,
    ...(notes.length > 0 ? [`          ${notes.join(' ')}`] : []),
  ];
}
