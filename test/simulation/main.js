// Writes docs/reference/simulations.md.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { lookForRise } from '#libs/statistics/guard';
import { table } from '../../scripts/reference/markdown.js';
import { chanceOfFalseRollback } from './exact.js';
import * as gate from './gate.js';
import { seededRandom } from './random.js';
import {
  INTERVAL_WORLDS,
  RISEN_WORLDS,
  simulateGuards,
  simulateIntervals,
  simulateRollouts,
  UNCHANGED_WORLDS,
} from './rollouts.js';
import { RISES, simulateRise, simulateUnchanged, UNCHANGED } from './settings.js';
import { LAYOUTS, RUNS, sample } from './trials.js';

const PAGE = 'docs/reference/simulations.md';
const PLAYS = 1000;
const TRIALS = 10_000;
const LOOKS = 100_000;
const BASE_RATES = [0.01, 0.1, 0.4, 0.7, 0.95];

const count = (number) => number.toLocaleString('en');
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const rise = ({ measure, to }) => `${measure} 10% → ${percent(to)}`;
const bothIn = (world, cellOf) => [simulateRollouts, simulateGuards].map((each) => cellOf(each(world, PLAYS)));

const trialsOf = (heading, settings) =>
  table(
    [heading, 'Rejected', 'Runs an example', 'Rejected if any miss counted'],
    Object.entries(settings).map(([name, setting]) => {
      const { rejected, runsPerExample, anyBreak } = gate.simulateGate(setting, TRIALS);
      return [name, percent(rejected, 1), runsPerExample.toFixed(1), percent(anyBreak, 1)];
    }),
  );

const trials = () => [
  '## Trials',
  `Each setting has ${count(TRIALS)} trials. The airline agent has the pass rates of ${gate.airline.length} recorded tasks.`,
  trialsOf('An unchanged draft', gate.UNCHANGED),
  trialsOf('A worse draft', gate.WORSE),
];

const rollouts = () => [
  '## Rollouts, beside the guard',
  `Each world is played ${count(PLAYS)} times, on all five measures and with a look after each unit. Failures and issues both\n` +
    'start at 10%. A rollout has the default phases, and a guard a baseline of 500 runs. The outage is one that the guard\n' +
    'cannot leave out, such as that of your own database.',
  'False stops, when the revision changed nothing:',
  table(
    ['World', 'Rollout', 'Guard'],
    Object.entries(UNCHANGED_WORLDS).map(([name, world]) => [
      name,
      ...bothIn(world, ({ stopped }) => percent(stopped, 1)),
    ]),
  ),
  'Median runs that meet a worse revision, and the share of rises caught:',
  table(
    ['Rise', 'Rollout', 'Guard'],
    RISEN_WORLDS.map((world) => [
      rise(world),
      ...bothIn(world, ({ stopped, medianRuns }) => `${medianRuns} (${percent(stopped)})`),
    ]),
  ),
  'The interval of the difference in failures, over a whole rollout:',
  table(
    ['World', 'Ever missed the difference', 'Margin at the end'],
    INTERVAL_WORLDS.map(([name, world, difference]) => {
      const { missed, margin } = simulateIntervals(world, difference, PLAYS);
      return [name, percent(missed, 1), `±${(100 * margin).toFixed(1)} points`];
    }),
  ),
];

function microsecondsOfALook() {
  const random = seededRandom('looks');
  const revision = () => sample({ failures: 0.1, issues: 0.1 }, LAYOUTS['three severities'], 1_000_000, random);
  const [baseline, candidate] = [revision(), revision()];
  const start = performance.now();
  for (let look = 0; look < LOOKS; look++) lookForRise(baseline, candidate);
  return ((performance.now() - start) * 1000) / LOOKS;
}

const guards = () => [
  '## The guard',
  `Each setting is played ${count(PLAYS)} times, on all measures and with a look after each of ${count(RUNS)} runs. Failures and issues both\n` +
    'start at the base rate, and a failed run is not evaluated. With one severity, every issue is `medium`. With three\n' +
    'severities, each occurs independently and equally often, and a run has an issue when it has any of them.',
  'False rollbacks, when nothing changed:',
  table(
    ['Base rate', 'Baseline runs', ...Object.keys(LAYOUTS)],
    UNCHANGED.map((setting) => [
      percent(setting.rate),
      setting.baselineRuns,
      ...simulateUnchanged(setting, PLAYS).map(({ rolledBack }) => percent(rolledBack, 1)),
    ]),
  ),
  `Median runs until the rollback, and the share of rises caught within ${count(RUNS)} runs:`,
  table(
    ['Rise', 'Baseline runs', ...Object.keys(LAYOUTS)],
    RISES.map((setting) => [
      rise(setting),
      setting.baselineRuns,
      ...simulateRise(setting, PLAYS).map(
        ({ rolledBack, medianRuns }) =>
          `${medianRuns > RUNS ? `over ${count(RUNS)}` : medianRuns} (${percent(rolledBack)})`,
      ),
    ]),
  ),
  `The chance of a false rollback on one measure within ${count(RUNS)} runs, against its share of 1%, by base rate. It is summed\n` +
    'over all outcomes, not sampled:',
  table(
    ['Baseline runs', ...BASE_RATES.map((rate) => percent(rate))],
    [5, 30, 500, 5000].map((runs) => [
      count(runs),
      ...BASE_RATES.map((rate) => percent(chanceOfFalseRollback(rate, runs), 2)),
    ]),
  ),
  `One look at five measures, with a million runs a side, took ${microsecondsOfALook().toFixed(1)} µs (${cpus()[0].model}, Node ${process.version}).`,
];

console.log(`Simulating for ${PAGE}, which takes a few minutes.`);
const blocks = [
  '# Simulations',
  '_This page is generated by `npm run simulate`, which plays [the shipped tests](../statistics.md) on simulated runs from fixed seeds._',
  ...trials(),
  ...rollouts(),
  ...guards(),
];
writeFileSync(PAGE, `${blocks.join('\n\n')}\n`);
