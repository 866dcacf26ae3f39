import type * as api from '#libs/api/routes/evaluations';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Tally } from '#libs/domain/evaluations/tally';
import { criteriaOfRevision, measuresOf } from '#libs/domain/evaluations/totals';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { Revision } from '#libs/domain/revisions/state';
import { type Counts, rateOf } from '#libs/statistics/counts';
import { wilsonInterval } from '#libs/statistics/interval';

export function figuresOf(counts: Counts): api.Figures {
  const { trials, hits } = counts;
  return {
    evaluated: trials,
    withIssues: hits,
    issueRate: trials === 0 ? null : rateOf(counts),
    interval: wilsonInterval(counts),
  };
}

/** A window's sum is a difference of two sums, whose last digits are noise. */
function rounded(amount: number): number {
  return Math.max(0, Number(amount.toFixed(8)));
}

export function presentIssues(
  tally: Tally,
  criteria: ManifestCriterion[],
): api.Figures & Pick<api.RevisionFigures, 'bySeverity'> {
  const { issues, critical, medium, low } = measuresOf(tally, criteria);
  return {
    ...figuresOf(issues),
    bySeverity: { critical: figuresOf(critical), medium: figuresOf(medium), low: figuresOf(low) },
  };
}

export function presentFigures(state: RecordReader, revision: Revision, tally: Tally): api.RevisionFigures {
  const { runs = 0, failed = 0, credits = 0, milliseconds = 0, evaluated = 0 } = tally;
  const criteria = criteriaOfRevision(state, revision);
  return {
    agent: revision.agent,
    revision: revision.number,
    runs,
    failed,
    failureRate: runs === 0 ? null : failed / runs,
    failureInterval: wilsonInterval({ trials: runs, hits: failed }),
    ...presentIssues(tally, criteria),
    unjudged: criteria.length === 0 ? 0 : runs - failed - evaluated,
    credits: rounded(credits),
    meanCredits: runs === 0 ? null : rounded(credits / runs),
    meanDurationSeconds: runs === 0 ? null : milliseconds / runs / 1000,
  };
}
