import { type Command, Option } from 'commander';
import type { Guard, GuardRequest } from '#libs/api/routes/releases/guards';
import { Measure } from '#libs/statistics/counts';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';

export interface Guarded {
  guard?: boolean;
  guardRuns?: number;
}

/** Every way into production takes these. */
export function withGuardOptions(command: Command): Command {
  return command
    .option('--guard', 'roll back by itself if failures or issues clearly rise')
    .option('--guard-runs <count>', 'the same, for this many runs (default: 1000)', positiveInteger);
}

export function guardRequest({ guard, guardRuns }: Guarded): GuardRequest | undefined {
  return guardRuns === undefined ? guard : { runs: guardRuns };
}

/** What became of the guard that was asked for, if one was. */
export function armedLines(options: Guarded, { guard }: { guard?: Guard }): string[] {
  if (guard) return guardLines(guard);
  const why = 'That takes a release with a revision to go back to.';
  return guardRequest(options) ? [`${yellow('note:')} No guard is armed. ${why}`] : [];
}

function guardLines({ summary, warnings }: Guard): string[] {
  return [summary, ...warnings.map(({ detail }) => `${yellow('note:')} ${detail}`)];
}

export function addGuard(program: Command): void {
  agentCommand(program, 'guard', "Show what an agent's latest guard has seen")
    .option('--disarm', 'end it, and keep the revision')
    .addOption(new Option('--dismiss', 'take note of its rollback, or of the refusal of that').conflicts('disarm'))
    .action(connected(showGuard));
}

async function showGuard(
  { client, report }: Context,
  agent: string,
  { disarm, dismiss }: { disarm?: boolean; dismiss?: boolean },
): Promise<void> {
  const guard = await client[disarm ? 'disarmGuard' : dismiss ? 'dismissGuard' : 'getGuard']({ agent });
  const { baseline, candidate, waiting, passedOver } = guard;
  const columns = {
    measure: (measure: Measure) => measure,
    [`revision ${guard.against}`]: (measure: Measure) => `${baseline[measure].hits}/${baseline[measure].trials}`,
    [`revision ${guard.revision}`]: (measure: Measure) => `${candidate[measure].hits}/${candidate[measure].trials}`,
  };
  report(guard, [
    ...guardLines(guard),
    '',
    ...table(
      Measure.options.filter((measure) => baseline[measure].trials > 0),
      columns,
      'It has no baseline.',
    ),
    ...(guard.status === 'watching' ? [`Runs that it waits to take: ${waiting}. Passed over: ${passedOver}.`] : []),
  ]);
}
