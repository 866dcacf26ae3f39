import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Severity } from '#libs/configuration/schema';
import type { Counts, CountsByMeasure } from '#libs/statistics/counts';
import type { Mode } from '../agents/settings.js';
import { recorded, type RecordReader, type Records } from '../kernel/state.js';
import type { Revision } from '../revisions/state.js';
import { measurementsOf } from './measurements.js';
import { criteriaOf, type Evaluation, LATE, patternIndexes, patterns, type Totals, totals } from './state.js';
import { add, issueTally, subtract, type Tally } from './tally.js';

function tallyOf(evaluation: Evaluation, criteria: ManifestCriterion[]): Tally {
  const { end, missed, notPicked, verdicts = {} } = evaluation;
  if (!end) return {};
  const tally = measurementsOf(evaluation);
  tally.failed = Number(end.outcome === 'failed');
  if (missed) return Object.assign(tally, issueTally(missed, criteria));
  if (notPicked) tally.notPicked = 1;
  for (const [id, { passed }] of Object.entries(verdicts)) {
    tally[`answered:${id}`] = 1;
    if (!passed) tally[`missed:${id}`] = 1;
  }
  return tally;
}

/** A criterion's own counts, of every run that has its verdict. */
export function countsOfCriterion(tally: Tally, id: string): Counts {
  return { trials: (tally.evaluated ?? 0) + (tally[`answered:${id}`] ?? 0), hits: tally[`missed:${id}`] ?? 0 };
}

/** For a run that ends at this time, and is not yet in the totals. */
export function ordinalOf(state: RecordReader, { agent, revision, mode }: Evaluation, endedAt: string): number {
  const sums = state.get(totals, [agent, revision, mode]);
  if (!sums) return 1;
  return endedAt < sums.last ? LATE : (sums.tally.runs ?? 0) - sums.late + 1;
}

/** What a run's ending, or its new verdicts or score, change in its revision's figures. */
export function tallyChange(state: RecordReader, before: Evaluation, after: Evaluation): Tally {
  const criteria = criteriaOf(state, after);
  return subtract(tallyOf(after, criteria), tallyOf(before, criteria));
}

export function countInTotals(state: Records, before: Evaluation | undefined, after: Evaluation): void {
  const { agent, revision, mode, end, ordinal } = after;
  if (!before || !end || ordinal === undefined) return;
  const sums = state.get(totals, [agent, revision, mode]) ?? {
    agent,
    revision,
    mode,
    tally: {},
    first: end.at,
    last: end.at,
    late: 0,
    patterns: 0,
  };

  let known = sums.patterns;
  const countPattern = (missed: string[] | undefined, change: number): void => {
    if (!missed || before.missed === after.missed) return;
    const pattern = `[${missed.join()}]`;
    const index = state.get(patternIndexes, [agent, revision, mode, pattern]) ?? known++;
    const counted = state.get(patterns, [agent, revision, mode, index]);
    if (!counted) state.put(patternIndexes, [agent, revision, mode, pattern], index);
    state.put(patterns, [agent, revision, mode, index], { missed, runs: (counted?.runs ?? 0) + change });
  };
  countPattern(before.missed, -1);
  countPattern(after.missed, 1);

  const change = tallyChange(state, before, after);
  state.put(totals, [agent, revision, mode], {
    ...sums,
    tally: add(sums.tally, change),
    first: end.at < sums.first ? end.at : sums.first,
    last: end.at > sums.last ? end.at : sums.last,
    late: sums.late + Number(!before.end && ordinal === LATE),
    longestReported: after.reported
      ? Math.max(sums.longestReported ?? 0, change.milliseconds ?? 0)
      : sums.longestReported,
    patterns: known,
  });
}

export function criteriaOfRevision(state: RecordReader, { agent, number, version }: Revision): ManifestCriterion[] {
  return criteriaOf(state, { agent, revision: number, version });
}

/** With the candidate's severities, so that both sides are counted alike. */
export function commonCriteria(base: ManifestCriterion[], candidate: ManifestCriterion[]): ManifestCriterion[] {
  const ids = new Set(base.map(({ id }) => id));
  return candidate.filter(({ id }) => ids.has(id));
}

export function measuresOf(tally: Tally, criteria: ManifestCriterion[]): CountsByMeasure {
  const { runs = 0, failed = 0, evaluated = 0, issues = 0 } = tally;
  const of = (severity: Severity): Counts => ({
    trials: criteria.some((criterion) => criterion.severity === severity) ? evaluated : 0,
    hits: tally[severity] ?? 0,
  });
  return {
    failures: { trials: runs, hits: failed },
    issues: { trials: evaluated, hits: issues },
    critical: of('critical'),
    medium: of('medium'),
    low: of('low'),
  };
}

/** Whether these are all of a revision's criteria, at its own severities, so that its sums need no recount. */
export function isTalliedOn(state: RecordReader, revision: Revision, criteria: ManifestCriterion[]): boolean {
  const severities = new Map(criteria.map(({ id, severity }) => [id, severity]));
  return criteriaOfRevision(state, revision).every(({ id, severity }) => severities.get(id) === severity);
}

/** The runs, failures and issues of some totals, as if their revision had only these of its criteria. */
export function recountedOn(state: RecordReader, sums: Totals, criteria: ManifestCriterion[]): Tally {
  const { agent, revision, mode, tally } = sums;
  let recounted: Tally = { runs: tally.runs, failed: tally.failed };
  for (let index = 0; index < sums.patterns; index++) {
    const { missed, runs } = recorded(state, patterns, [agent, revision, mode, index]);
    recounted = add(recounted, issueTally(missed, criteria), runs);
  }
  return recounted;
}

/** A revision's counts in one mode, as if it had only these of its criteria. */
export function measuresOn(
  state: RecordReader,
  revision: Revision,
  mode: Mode,
  criteria: ManifestCriterion[],
): CountsByMeasure {
  const sums = state.get(totals, [revision.agent, revision.number, mode]);
  if (!sums) return measuresOf({}, criteria);
  return measuresOf(isTalliedOn(state, revision, criteria) ? sums.tally : recountedOn(state, sums, criteria), criteria);
}
