import { expect, test } from '@jest/globals';
import { seededRandom } from '../../test/simulation/random.js';
import { LAYOUTS, noCounts, sample } from '../../test/simulation/trials.js';
import { compareRevisions, Comparison } from './comparison.js';

const of = (hits: number, trials: number) => ({ hits, trials });
const revision = (counts = {}) => ({ ...noCounts(), ...counts });
const withIssues = (hits: number, trials: number) =>
  revision({ failures: of(0, trials), issues: of(hits, trials), medium: of(hits, trials) });

test('four samples of one agent show no clear difference, pair by pair', () => {
  const samples = [29, 28, 30, 29].map((hits) => withIssues(hits, 50));
  const verdicts = samples.flatMap((baseline) => samples.map((other) => compareRevisions(baseline, other).verdict));
  expect(verdicts).toEqual(Array(16).fill('no-clear-difference'));
});

test('40 of 200 is worse than none of 200, and the reverse is better', () => {
  const comparison = compareRevisions(withIssues(0, 200), withIssues(40, 200));
  expect(comparison.verdict).toBe('worse');
  expect(Object.fromEntries(comparison.measures.map(({ measure, verdict }) => [measure, verdict]))).toEqual({
    failures: 'no-clear-difference',
    issues: 'worse',
    critical: 'insufficient-data',
    medium: 'worse',
    low: 'insufficient-data',
  });
  expect(comparison.measures[1].candidate).toEqual({
    ...of(40, 200),
    rate: 0.2,
    interval: [expect.closeTo(0.15, 2), expect.closeTo(0.26, 2)],
  });
  expect(Comparison.parse(JSON.parse(JSON.stringify(comparison)))).toEqual(comparison);
  expect(compareRevisions(withIssues(40, 200), withIssues(0, 200)).verdict).toBe('better');
});

test('one measure that is worse outweighs one that is better', () => {
  const baseline = revision({ failures: of(100, 200), low: of(0, 100) });
  const candidate = revision({ failures: of(0, 200), low: of(30, 200) });
  const { verdict, measures } = compareRevisions(baseline, candidate);
  expect([verdict, measures[0].verdict]).toEqual(['worse', 'better']);
});

test('a side without runs is insufficient data', () => {
  const { verdict, measures } = compareRevisions(withIssues(20, 200), revision());
  expect(verdict).toBe('insufficient-data');
  expect(measures[1]).toMatchObject({ candidate: { rate: null, interval: [0, 1] }, adjustedPValue: null });
  expect(compareRevisions(revision(), withIssues(20, 200)).verdict).toBe('insufficient-data');
});

test('a few runs can show a difference, but not that there is none', () => {
  expect(compareRevisions(withIssues(0, 200), withIssues(3, 3)).verdict).toBe('worse');
  expect(compareRevisions(withIssues(0, 200), withIssues(0, 9)).verdict).toBe('insufficient-data');
  expect(compareRevisions(withIssues(0, 200), withIssues(0, 10)).verdict).toBe('no-clear-difference');
});

test('what is clear on one measure alone may be chance among three', () => {
  expect(compareRevisions(revision({ issues: of(5, 50) }), revision({ issues: of(15, 50) })).verdict).toBe('worse');
  expect(compareRevisions(withIssues(5, 50), withIssues(15, 50)).verdict).toBe('no-clear-difference');
});

test('equal revisions are told apart at most 5% of the time, over all five measures', () => {
  const random = seededRandom('comparison');
  const draw = () => sample({ failures: 0.3, issues: 0.4 }, LAYOUTS['three severities'], 150, random);
  const verdicts = Array.from({ length: 1000 }, () => compareRevisions(draw(), draw()).verdict);
  expect(verdicts.filter((verdict) => verdict !== 'no-clear-difference').length).toBeLessThanOrEqual(50);
});
