// A rollout's standing, in plain words.
import type * as api from '#libs/api/routes/releases/rollouts';
import type { RecordReader } from '#libs/domain/kernel/state';
import { whyNotCleared } from '#libs/domain/releases/rollout-standing';
import {
  countsOf,
  currentPhase,
  type Hold,
  linesOf,
  type Rollout,
  type UnitCounts,
} from '#libs/domain/releases/rollout-state';
import type { Arm } from '#libs/statistics/arms';
import { describeCounts, type Look, SUBJECTS } from '#libs/statistics/evidence';
import { describeExcess } from '#libs/statistics/rollout';
import { count } from '#libs/wording/words';

interface Standing extends Pick<api.Rollout, 'comparison' | 'measures'> {
  look: Look;
  hold?: Hold;
}

function seen({ criteria }: Rollout, { look, comparison, measures }: Standing): string {
  if (look.verdict === 'rise') return `The candidate is worse. ${describeExcess(look.evidence)}`;
  const clear = measures.find(({ verdict }) => verdict === comparison);
  if (clear && (comparison === 'better' || comparison === 'worse'))
    return `The candidate is ${comparison}. ${SUBJECTS[clear.measure]} were ${describeCounts(clear.candidate)} on it, against ${describeCounts(clear.control)} on the control.`;
  const alone = criteria.length === 0 ? ' The revisions share no criteria, so only failures count.' : '';
  return `${comparison === 'no-clear-difference' ? 'There is no clear difference.' : 'Too little is counted to compare the arms.'}${alone}`;
}

function whyHeld(state: RecordReader, rollout: Rollout, hold: Hold): string {
  const total = (arm: Arm, name: keyof UnitCounts): number =>
    countsOf(state, rollout).phases.reduce((sum, phase) => sum + phase[arm][name], 0);
  const judged = (arm: Arm): string => `${total(arm, 'judged')} of ${total(arm, 'completed')}`;
  switch (hold) {
    case 'paused':
      return 'the agent is paused.';
    case 'arm-sizes':
      return `the arms' sizes do not fit their shares: the candidate has ${count(total('candidate', 'units'), 'unit')}, and the control ${total('control', 'units')}. Runs of one arm are missing, as when it crashes before it reports.`;
    case 'judged-shares':
      return `the arms' shares of judged runs do not fit: ${judged('candidate')} units are judged on the candidate, and ${judged('control')} on the control.`;
    case 'judge-down':
      return 'runs get no verdicts. The judge may be down.';
    case 'no-data':
      return 'there is no data: this phase has yet to count units on both arms.';
    case 'slightly-worse':
      return 'the candidate is worse, if by too little for a stop. Complete or stop it.';
    case 'not-cleared':
      return `the candidate could not be activated. ${whyNotCleared(state, rollout)}`;
  }
}

function awaited(state: RecordReader, rollout: Rollout, hold: Hold | undefined): string {
  const { verdicts } = linesOf(state, rollout);
  const unjudged = verdicts.joined > verdicts.taken ? ' It waits for runs to be judged.' : '';
  if (hold) return `No phase advances while ${whyHeld(state, rollout, hold)}${hold === 'no-data' ? unjudged : ''}`;
  const { runs, minutes } = currentPhase(rollout);
  const counted = countsOf(state, rollout).phases.at(-1)!.candidate.counted;
  const needs = [
    ...(runs === undefined ? [] : [`${count(runs, 'unit')} of the candidate, of which it has ${counted}`]),
    ...(minutes === undefined ? [] : [count(minutes, 'minute')]),
  ];
  return needs.length > 0
    ? `This phase lasts for ${needs.join(', and for ')}.${unjudged}`
    : 'This phase waits for a person to advance, complete or stop it.';
}

export function verdictOf(state: RecordReader, rollout: Rollout, standing: Standing): string {
  const { candidate, control, end } = rollout;
  const by = end?.by.startsWith('@') ? '' : ` by ${end?.by}`;
  const endings = {
    completed: `The rollout was completed${by}, which activated revision ${candidate}.`,
    stopped: `The rollout was stopped${by}, and revision ${control} stayed active.`,
    superseded: 'The rollout ended when another revision became active.',
  };
  return `${seen(rollout, standing)} ${end ? endings[end.status] : awaited(state, rollout, standing.hold)}`;
}
