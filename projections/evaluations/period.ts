import type { Change, Period, PeriodFigures } from '#libs/api/routes/audit/postmortem';
import type { CriterionOutline } from '#libs/configuration/criteria';
import { type Mode, otherMode } from '#libs/domain/agents/settings';
import type { Evaluation } from '#libs/domain/evaluations/state';
import { add, issueTally, type Tally } from '#libs/domain/evaluations/tally';
import { presentIssues } from './present-figures.js';

/** Counts the runs that started in a post-mortem's period. */
export class PeriodCounter {
  private readonly started = { live: 0, 'dry-run': 0 };
  private readonly ended: Record<Mode, Tally> = { live: {}, 'dry-run': {} };

  constructor(private readonly criteria: CriterionOutline[]) {}

  count({ mode, end, missed }: Evaluation): void {
    this.started[mode]++;
    if (end?.outcome !== 'completed' && end?.outcome !== 'failed') return;
    const failed = Number(end.outcome === 'failed');
    this.ended[mode] = add(this.ended[mode], { runs: 1, failed, ...issueTally(missed, this.criteria) });
  }

  figures(): PeriodFigures & Pick<Period, 'byMode'> {
    const { started, ended } = this;
    const inMode = (mode: Mode): PeriodFigures => this.present(started[mode], ended[mode]);
    return {
      ...this.present(started.live + started['dry-run'], add(ended.live, ended['dry-run'])),
      byMode: { live: inMode('live'), 'dry-run': inMode('dry-run') },
    };
  }

  private present(runs: number, tally: Tally): PeriodFigures {
    const { runs: ended = 0, failed = 0 } = tally;
    const failureRate = ended === 0 ? null : failed / ended;
    return { runs, completed: ended - failed, failed, failureRate, ...presentIssues(tally, this.criteria) };
  }
}

/** The two sides of a change, in one mode: the agent's at the change, unless the other has runs on more sides. */
export function sidesInOneMode(
  { before, after }: Pick<Change, 'before' | 'after'>,
  atChange: Mode,
): Pick<Change, 'mode' | 'before' | 'after'> {
  const weightOf = (mode: Mode): number =>
    2 * Math.sign(after.byMode[mode].runs) + Math.sign(before?.byMode[mode].runs ?? 0);
  const mode = weightOf(otherMode(atChange)) > weightOf(atChange) ? otherMode(atChange) : atChange;
  const narrowed = (period: Period): Period => ({ ...period, ...period.byMode[mode] });
  return { mode, before: before && narrowed(before), after: narrowed(after) };
}
