// Prints the tables of docs/statistics.md.
import { cpus } from 'node:os';
import { lookForRise } from '#libs/statistics/guard';
import { chanceOfFalseRollback } from './exact.js';
import { printGate } from './gate.js';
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

const TRIALS = 1000;
const LOOKS = 100_000;

const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

function printTable(title, columns, rows, cellsOf) {
  console.log(`\n${title}\n`);
  printRow(columns);
  printRow(columns.map(() => '---'));
  for (const row of rows) printRow(cellsOf(row));
}

const bothIn = (world, cellOf) => [simulateRollouts, simulateGuards].map((each) => cellOf(each(world, TRIALS)));

printTable(
  `False stops in ${TRIALS} trials`,
  ['World', 'Rollout', 'Guard'],
  Object.entries(UNCHANGED_WORLDS),
  ([name, world]) => [name, ...bothIn(world, ({ stopped }) => percent(stopped, 1))],
);

printTable(
  `Median runs that meet a worse revision (and the share caught), in ${TRIALS} trials`,
  ['Rise', 'Rollout', 'Guard'],
  RISEN_WORLDS,
  (world) => [
    `${world.measure} 10% → ${percent(world.to)}`,
    ...bothIn(world, ({ stopped, medianRuns }) => `${medianRuns} (${percent(stopped)})`),
  ],
);

printTable(
  `The interval of the difference in failures, in ${TRIALS} whole rollouts`,
  ['World', 'Ever missed it', 'Margin at the end'],
  INTERVAL_WORLDS,
  ([name, world, difference]) => {
    const { missed, margin } = simulateIntervals(world, difference, TRIALS);
    return [name, percent(missed, 1), `±${(100 * margin).toFixed(1)} points`];
  },
);

printTable(
  `False rollbacks in ${TRIALS} trials of ${RUNS} runs`,
  ['Base rate', 'Baseline runs', ...Object.keys(LAYOUTS)],
  UNCHANGED,
  (setting) => [
    percent(setting.rate),
    setting.baselineRuns,
    ...simulateUnchanged(setting, TRIALS).map(({ rolledBack }) => percent(rolledBack, 1)),
  ],
);

printTable(
  `Median runs until the rollback (and the share caught within ${RUNS} runs), in ${TRIALS} trials`,
  ['Rise', 'Baseline runs', ...Object.keys(LAYOUTS)],
  RISES,
  (setting) => [
    `${setting.measure} 10% → ${percent(setting.to)}`,
    setting.baselineRuns,
    ...simulateRise(setting, TRIALS).map(
      ({ rolledBack, medianRuns }) => `${medianRuns > RUNS ? `over ${RUNS}` : medianRuns} (${percent(rolledBack)})`,
    ),
  ],
);

const rates = [0.01, 0.1, 0.4, 0.7, 0.95];
printTable(
  `Exact chance of a false rollback on one measure within ${RUNS} runs, by base rate`,
  ['Baseline runs', ...rates.map((rate) => percent(rate))],
  [5, 30, 500, 5000],
  (trials) => [trials, ...rates.map((rate) => percent(chanceOfFalseRollback(rate, trials), 2))],
);

const random = seededRandom('looks');
const revision = () => sample({ failures: 0.1, issues: 0.1 }, LAYOUTS['three severities'], 1_000_000, random);
const [baseline, candidate] = [revision(), revision()];
const start = performance.now();
for (let look = 0; look < LOOKS; look++) lookForRise(baseline, candidate);
const microseconds = ((performance.now() - start) * 1000) / LOOKS;
console.log(
  `\nOne look at a million runs a side: ${microseconds.toFixed(1)} µs (${cpus()[0].model}, Node ${process.version})`,
);

printGate(printTable, percent);
