import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { noCounts } from '../../test/simulation/trials.js';
import { Measure, rateOf } from './counts.js';
import { Evidence } from './evidence.js';
import { describeRise, lookForRise } from './guard.js';

const of = (hits: number, trials: number) => ({ hits, trials });
const revision = (counts = {}) => ({ ...noCounts(), ...counts });
const look = (before: object, after: object) => lookForRise(revision({ issues: before }), revision({ issues: after }));

const upTo = (max: number) =>
  fc
    .tuple(fc.integer({ min: 1, max }), fc.nat(100))
    .map(([trials, share]) => of(Math.round((trials * share) / 100), trials));
const counts = fc.oneof(upTo(20), upTo(2000), upTo(1e9));
const runs = { seed: 5, numRuns: 1000 };

test('no data on either side means no action', () => {
  expect(look(of(50, 500), of(0, 0))).toEqual({ verdict: 'insufficient-data' });
  expect(look(of(0, 0), of(500, 500))).toEqual({ verdict: 'insufficient-data' });
});

test('a measure without a baseline is passed over, however bad', () => {
  const result = lookForRise(revision({ failures: of(5, 500) }), revision({ failures: of(1, 100), low: of(99, 99) }));
  expect(result).toMatchObject({ verdict: 'no-clear-rise', evidence: { measure: 'failures' } });
});

test.each(Measure.options)('a rise of %s alone is found and named, though the others fall', (measure) => {
  const all = (each: object) => Object.fromEntries(Measure.options.map((name) => [name, each]));
  const result = lookForRise(all(of(50, 500)), { ...all(of(0, 40)), [measure]: of(20, 40) });
  expect(result).toMatchObject({
    verdict: 'rise',
    evidence: { measure, baseline: of(50, 500), candidate: of(20, 40) },
  });
});

test('the reason speaks of a rise after the change, not of a cause', () => {
  const { evidence } = lookForRise(revision({ medium: of(1, 3000) }), revision({ medium: of(8, 12) }));
  expect(describeRise(evidence)).toBe(
    'Runs with medium-severity issues rose from 1 of 3000 (0.0333%) before the change to 8 of 12 (66.7%) after it. ' +
      'A rise like this is unlikely to be chance, but it does not prove that the change caused it.',
  );
});

test('evidence does not change when the caller counts on', () => {
  const candidate = of(20, 40);
  const { evidence } = look(of(50, 500), candidate);
  candidate.trials++;
  expect(evidence.candidate).toEqual(of(20, 40));
});

test('with millions of runs, an equal rate is no rise and a doubled one is', () => {
  expect(look(of(500_000, 5_000_000), of(900_000, 9_000_000)).verdict).toBe('no-clear-rise');
  expect(look(of(500_000, 5_000_000), of(1_800_000, 9_000_000)).verdict).toBe('rise');
});

test('evidence survives JSON, and a rise is never found where the rate did not rise', () =>
  fc.assert(
    fc.property(counts, counts, (before, after) => {
      const { verdict, evidence } = look(before, after);
      expect(Evidence.parse(JSON.parse(JSON.stringify(evidence)))).toEqual(evidence);
      if (rateOf(after) <= rateOf(before)) expect(verdict).toBe('no-clear-rise');
    }),
    runs,
  ));

test('with no change, the next run leaves the ratio as it is on average; a hit raises it and a miss lowers it', () =>
  fc.assert(
    fc.property(upTo(2000), upTo(2000), (before, { hits, trials }) => {
      const now = look(before, of(hits, trials)).evidence.log10Ratio;
      const [onHit, onMiss] = [1, 0].map(
        (hit) => 10 ** (look(before, of(hits + hit, trials + 1)).evidence.log10Ratio - now),
      );
      const chanceOfHit = (before.hits + hits + 0.5) / (before.trials + trials + 1);
      expect(chanceOfHit * onHit + (1 - chanceOfHit) * onMiss).toBeCloseTo(1, 8);
      expect(onHit).toBeGreaterThan(1);
      expect(onMiss).toBeLessThan(1);
    }),
    runs,
  ));

test('more hits than trials are refused', () => {
  expect(() => look(of(1, 10), of(2, 1))).toThrow('0 ≤ hits ≤ trials, but these are 2 of 1');
});
