import type { Rollout } from '#libs/api/routes/releases/rollouts';
import { measurementRows } from '#libs/wording/measurements';
import { differenceText, phaseText } from '#libs/wording/rollouts';
import { bold, cyan, green, red, yellow } from '../../base/output/style.js';
import { details, table } from '../../base/output/table.js';
import { byAndWhen } from '../../base/output/words.js';
import type { Naming } from '../../base/people.js';
import { rateText } from '../evaluations/rates.js';

type Row = (string | null)[];

const STYLES = { running: cyan, completed: green, stopped: red, superseded: yellow };

export function standingLine({ status, phase, phases, percent }: Rollout): string {
  return `${STYLES[status](status)} in phase ${phase} of ${phases.length}, at ${percent}%`;
}

export function rolloutLines(rollout: Rollout, named: Naming): string[] {
  const { agent, candidate, control, measures, figures, evidence } = rollout;
  const rows: Row[] = [
    ...measures
      .filter((row) => row.control.trials + row.candidate.trials > 0)
      .map((row) => [
        row.measure,
        ...[row.control, row.candidate].map(({ hits, trials, interval }) => rateText(hits, trials, interval)),
        differenceText(row),
      ]),
    ...measurementRows(figures.control, figures.candidate).map(([label, ...sides]) => [
      label.replace(/^./, (initial) => initial.toLowerCase()),
      ...sides,
      '',
    ]),
  ];
  const headings = ['measure', `control ${control}`, `candidate ${candidate}`, 'difference'];
  const columns = Object.fromEntries(headings.map((heading, at) => [heading, (row: Row) => row[at]]));
  // A stop on evidence has the verdict's own words as its reason.
  const isRepeated = evidence && rollout.reason && rollout.verdict.includes(rollout.reason);
  return [
    `${bold(`${agent}: revision ${candidate} against ${control}`)}, ${standingLine(rollout)}`,
    rollout.verdict,
    '',
    ...table(rows, columns, 'No run has been counted.'),
    '',
    ...details({
      Phases: rollout.phases.map(phaseText).join(', then '),
      Started: byAndWhen(named(rollout.startedBy), rollout.startedAt),
      Ended: byAndWhen(named(rollout.endedBy), rollout.endedAt),
      Reason: isRepeated ? undefined : rollout.reason,
    }),
  ];
}
