import type * as api from '#libs/api/routes/evaluations';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Tally } from '#libs/domain/evaluations/tally';
import { criteriaOfRevision, measuresOf } from '#libs/domain/evaluations/totals';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { Revision } from '#libs/domain/revisions/state';
import { type Counts, rateOf } from '#libs/statistics/counts';
import { wilsonInterval } from '#libs/statistics/interval';
import { presentMeasurements } from './present-measurements.js';

export function figuresOf(counts: Counts): api.Figures {
  const { trials, hits } = counts;
  return {
    evaluated: trials,
    withIssues: hits,
    issueRate: trials === 0 ? null : rateOf(counts),
    interval: wilsonInterval(counts),
  };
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
  const { runs = 0, failed = 0, evaluated = 0, notPicked = 0 } = tally;
  const criteria = criteriaOfRevision(state, revision);
  return {
    agent: revision.agent,
    revision: revision.number,
    ...presentMeasurements(tally),
    failed,
    failureRate: runs === 0 ? null : failed / runs,
    failureInterval: wilsonInterval({ trials: runs, hits: failed }),
    ...presentIssues(tally, criteria),
    unjudged: criteria.length === 0 ? 0 : runs - failed - evaluated - notPicked,
    notPicked,
  };
}
