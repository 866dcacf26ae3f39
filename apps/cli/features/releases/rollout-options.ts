import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Rollout } from '#libs/api/routes/releases/rollouts';
import type { RolloutPlan } from '#libs/domain/releases/candidacy';
import { DEFAULT_PHASES, type Phase } from '#libs/domain/releases/rollout-events';
import { PHASES_EXAMPLE, phasesIn, phaseText } from '#libs/wording/rollouts';
import { integerFrom } from '../../base/arguments.js';
import { next } from '../../base/output/words.js';

export interface Planned extends RolloutPlan {
  rollout?: boolean;
}

/** Each way of releasing excludes the others. */
const AT_ONCE = ['guard', 'guardRuns', 'live'];

function phases(text: string): Phase[] {
  const read = phasesIn(text);
  if (read) return read;
  throw new InvalidArgumentError(`Expected PERCENT[:RUNS][:MINUTESm] for each phase, such as ${PHASES_EXAMPLE}.`);
}

export function withPlanOptions(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--phases <list>',
        `roll out in these phases, such as ${PHASES_EXAMPLE} (default: 10:50,25:150,50:300)`,
      )
        .argParser(phases)
        .conflicts(AT_ONCE),
    )
    .addOption(
      new Option('--settle-seconds <count>', 'in a rollout, count a conversation once it is this quiet (default: 300)')
        .argParser(integerFrom(0))
        .conflicts(AT_ONCE),
    );
}

export function withRolloutOptions(command: Command): Command {
  const rollout = new Option('--rollout', 'give it a random share of runs, and activate it unless it does worse');
  return withPlanOptions(command.addOption(rollout.conflicts(AT_ONCE)));
}

export function rolloutRequest({ rollout, phases, settleSeconds }: Planned): RolloutPlan | undefined {
  return rollout || phases || settleSeconds !== undefined ? { phases, settleSeconds } : undefined;
}

export function planLine({ phases = DEFAULT_PHASES }: RolloutPlan): string {
  return `It gets ${phases.map(phaseText).join(', then ')}, and is then activated.`;
}

export function startedLines({ agent, candidate, control, percent, status, verdict }: Rollout): string[] {
  if (status !== 'running') return [verdict];
  return [
    `Revision ${candidate} of ${agent} gets ${percent}% of runs, and revision ${control} stays active.`,
    next(`rollout ${agent} ${candidate} --watch`, `rollout ${agent} ${candidate} --stop`),
  ];
}
