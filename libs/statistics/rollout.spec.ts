import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { seededRandom } from '../../test/simulation/random.js';
import { describeWithSharedData, sharedData } from '../../test/support/shared-data.js';
import { type Arms, counted, differenceOf, NO_ARMS, opened } from './arms.js';
import { ratesFit, sizesFit } from './fit.js';
import { lookAtArms } from './rollout.js';

const add = (arms: Arms, arm, share: number, hit: boolean) =>
  counted(opened(arms, { arm, share }), { arm, share }, hit);
const share = fc.integer({ min: 1, max: 9999 }).map((buckets) => buckets / 10_000);
const history = fc
  .array(fc.tuple(fc.constantFrom('control', 'candidate'), share, fc.boolean(), fc.boolean()), { maxLength: 50 })
  .map((units) =>
    units.reduce(
      (arms, [arm, share, hit, isOpen]) => (isOpen ? opened(arms, { arm, share }) : add(arms, arm, share, hit)),
      NO_ARMS,
    ),
  );

test("whatever a unit's outcome, the bet on its arm is fair, and it moves the estimate by nothing on average", () =>
  fc.assert(
    fc.property(history, share, fc.boolean(), (arms, share, hit) => {
      const [control, candidate] = ['control', 'candidate'].map((arm) => add(arms, arm, share, hit));
      const mean = (read: (each: Arms) => number) => share * read(candidate) + (1 - share) * read(control);
      for (const [at, before] of arms.winnings.entries())
        expect(mean(({ winnings }) => Math.exp(winnings[at] - before))).toBeCloseTo(1, 9);
      expect(mean(({ sum }) => sum)).toBeCloseTo(arms.sum, 9);
    }),
    { seed: 19, numRuns: 200 },
  ));

test('a rate that rises along with the share is no difference', () => {
  let arms = NO_ARMS;
  for (let unit = 0; unit < 2000; unit++) arms = add(arms, unit % 10 ? 'control' : 'candidate', 0.1, unit % 100 < 10);
  for (let unit = 0; unit < 2000; unit++) arms = add(arms, unit % 2 ? 'control' : 'candidate', 0.5, unit % 4 < 2);
  expect(arms.candidate.hits / arms.candidate.trials).toBeGreaterThan(0.15 + arms.control.hits / arms.control.trials);
  expect(differenceOf(arms).estimate).toBeCloseTo(0, 2);
  expect(lookAtArms({ failures: arms }, () => true).verdict).toBe('no-clear-rise');
});

test("units that go missing are no rise, though the candidate's few are a little worse", () => {
  let arms = add(add(NO_ARMS, 'candidate', 0.5, true), 'candidate', 0.5, false);
  for (let unit = 0; unit < 500; unit++) arms = add(arms, 'control', 0.5, unit % 10 === 0);
  expect(lookAtArms({ failures: arms }, () => true).verdict).toBe('rise');
  expect(lookAtArms({ failures: arms }, () => false).verdict).toBe('no-clear-rise');
});

test('sizes are held to the share of their own phase', () => {
  const first = { share: 0.1, control: 900, candidate: 100 };
  expect(sizesFit([first, { share: 0.5, control: 520, candidate: 480 }])).toBe(true);
  expect(sizesFit([first, { share: 0.5, control: 600, candidate: 400 }])).toBe(false);
  expect(sizesFit([{ share: 0.1, control: 100, candidate: 0 }])).toBe(false);
});

test('judged shares may change with the phase, but not with the arm', () => {
  const of = (hits: number, trials: number) => ({ hits, trials });
  const first = { control: of(900, 900), candidate: of(100, 100) };
  expect(ratesFit([first, { control: of(50, 500), candidate: of(60, 500) }])).toBe(true);
  expect(ratesFit([{ ...first, candidate: of(80, 100) }])).toBe(false);
});

describeWithSharedData('200 recorded runs of one airline agent', () => {
  test('no trial differs from another at any look, with its tasks dealt at random', () => {
    const lines = readFileSync(sharedData('airline-runs', 'runs.jsonl'), 'utf8').trim().split('\n');
    const runs = lines.map((line) => JSON.parse(line));
    const random = seededRandom('airline');
    for (const control of [0, 1, 2, 3]) {
      for (const candidate of [0, 1, 2, 3].filter((trial) => trial !== control)) {
        const both = runs.filter(({ trial }) => trial === control || trial === candidate);
        const dealt = both.map((run) => ({ ...run, order: random() })).sort((a, b) => a.order - b.order);
        let arms = NO_ARMS;
        for (const { trial, passed } of dealt) {
          arms = add(arms, trial === candidate ? 'candidate' : 'control', 0.5, !passed);
          const [low, high] = differenceOf(arms)?.interval ?? [-1, 1];
          expect(lookAtArms({ issues: arms }, () => true).verdict).not.toBe('rise');
          expect(low < 0 && high > 0).toBe(true);
        }
        expect([arms.control.trials, arms.candidate.trials]).toEqual([50, 50]);
      }
    }
  });
});
