import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Severity } from '#libs/configuration/schema';
import type { Counts, CountsByMeasure } from '#libs/statistics/counts';
import type { Mode } from '../agents/settings.js';
import { millisecondsBetween } from '../kernel/log-clock.js';
import { recorded, type RecordReader, type Records } from '../kernel/state.js';
import type { Revision } from '../revisions/state.js';
import { criteriaOf, type Evaluation, patternIndexes, patterns, totals } from './state.js';
import { add, issueTally, subtract, type Tally } from './tally.js';

function tallyOf({ end, startedAt, credits, missed }: Evaluation, criteria: ManifestCriterion[]): Tally {
  if (!end) return {};
  const milliseconds = millisecondsBetween(startedAt, end.trueAt ?? end.at);
  return { runs: 1, failed: Number(end.outcome === 'failed'), credits, milliseconds, ...issueTally(missed, criteria) };
}

/** What a run's ending, or its new verdicts, change in its revision's figures. */
export function tallyChange(state: RecordReader, before: Evaluation, after: Evaluation): Tally {
  const criteria = criteriaOf(state, after);
  return subtract(tallyOf(after, criteria), tallyOf(before, criteria));
}

export function countInTotals(state: Records, before: Evaluation | undefined, after: Evaluation): void {
  const { agent, revision, mode, end, ordinal } = after;
  if (!before || !end || ordinal === undefined || (before.end && !after.missed)) return;
  const sums = state.get(totals, [agent, revision, mode]) ?? {
    agent,
    revision,
    mode,
    tally: {},
    first: end.at,
    last: end.at,
    patterns: 0,
  };

  let known = sums.patterns;
  const countPattern = (missed: string[] | undefined, change: number): void => {
    if (!missed) return;
    const pattern = `[${missed.join()}]`;
    const index = state.get(patternIndexes, [agent, revision, mode, pattern]) ?? known++;
    const counted = state.get(patterns, [agent, revision, mode, index]);
    if (!counted) state.put(patternIndexes, [agent, revision, mode, pattern], index);
    state.put(patterns, [agent, revision, mode, index], { missed, runs: (counted?.runs ?? 0) + change });
  };
  countPattern(before.missed, -1);
  countPattern(after.missed, 1);

  const tally = add(sums.tally, tallyChange(state, before, after));
  state.put(totals, [agent, revision, mode], {
    ...sums,
    tally,
    last: before.end ? sums.last : end.at,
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

/** A revision's counts in one mode, as if it had only these of its criteria. */
export function measuresOn(
  state: RecordReader,
  revision: Revision,
  mode: Mode,
  criteria: ManifestCriterion[],
): CountsByMeasure {
  const { agent, number } = revision;
  const { tally = {}, patterns: count = 0 } = state.get(totals, [agent, number, mode]) ?? {};
  if (isTalliedOn(state, revision, criteria)) return measuresOf(tally, criteria);
  let recounted: Tally = { runs: tally.runs, failed: tally.failed };
  for (let index = 0; index < count; index++) {
    const { missed, runs } = recorded(state, patterns, [agent, number, mode, index]);
    recounted = add(recounted, issueTally(missed, criteria), runs);
  }
  return measuresOf(recounted, criteria);
}
