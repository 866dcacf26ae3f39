import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { assess, repeatsFor, signPValue } from '#libs/statistics/trial';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';
import { AIRLINE_TASKS, simulateGate, UNCHANGED, WORSE } from './gate.js';

test('the repeats are the least k with suspects ÷ 4^k ≤ 0.025, and the sign test is the binomial tail', () => {
  expect([1, 2, 6, 7, 25, 26, 10_000].map(repeatsFor)).toEqual([3, 4, 4, 5, 5, 6, 10]);
  expect(signPValue(8, 2)).toBeCloseTo(56 / 1024, 10);
  expect(signPValue(0, 0)).toBeCloseTo(1, 10);
});

test('a suspect that repeats whole takes k repeats, however many criteria it has and whatever the others do', () => {
  const missing = (...candidate: string[]) => ({ base: [], candidate });
  const all = missing(...'abcdefgh');
  const [whole, flaky, inPart] = [Array(5).fill(all), [all, missing()], [all, ...Array(4).fill(missing('a'))]];
  expect(assess([whole, flaky, inPart])).toMatchObject({
    repeats: 4,
    findings: [{ result: 'broken' }, { result: 'flaky' }, { isUnconfirmed: true }],
  });
});

test('the unchanged airline agent is seldom rejected, in few runs', () => {
  const { rejected, runsPerExample } = simulateGate(UNCHANGED['The airline agent'], 500);
  expect(rejected).toBeLessThanOrEqual(0.05);
  expect(runsPerExample).toBeLessThanOrEqual(3);
});

test('many criteria give luck no more chances', () => {
  expect(simulateGate(UNCHANGED['25 examples, 20 criteria of 50%'], 400).rejected).toBeLessThanOrEqual(0.05);
});

test.each(['One solid example always fails', 'The same, in one of 4 criteria'])('always caught: %s', (name) => {
  expect(simulateGate(WORSE[name], 100).rejected).toBe(1);
});

describeWithSharedData('the airline agent of the simulation', () => {
  test('has the pass rates of the recorded runs', () => {
    const passes = Array(50).fill(0);
    for (const line of readFileSync(sharedData('airline-runs', 'runs.jsonl'), 'utf8').trim().split('\n')) {
      const { task, passed } = JSON.parse(line);
      passes[task] += Number(passed);
    }
    expect(AIRLINE_TASKS).toEqual([0, 1, 2, 3, 4].map((count) => passes.filter((each) => each === count).length));
  });
});
