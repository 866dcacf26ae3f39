// Simulated guards: the shipped test, on all its measures, with a look after every run.
import { Measure } from '#libs/statistics/counts';
import { lookForRise } from '#libs/statistics/guard';

export const RUNS = 1000;

/** The severities that an agent's criteria have. With one, its measure and that of all issues are the same. */
export const LAYOUTS = { 'one severity': ['medium'], 'three severities': ['critical', 'medium', 'low'] };

export const noCounts = () => Object.fromEntries(Measure.options.map((measure) => [measure, { trials: 0, hits: 0 }]));

function count(counts, hit) {
  counts.trials++;
  if (hit) counts.hits++;
}

/** Adds one run to a revision's counts at each call. As in the server, a failed run is not evaluated. */
function runner({ failures, issues }, severities, random) {
  const perSeverity = 1 - (1 - issues) ** (1 / severities.length);
  return (counts) => {
    const failed = random() < failures;
    count(counts.failures, failed);
    if (failed) return;
    const found = severities.map(() => random() < perSeverity);
    severities.forEach((severity, at) => count(counts[severity], found[at]));
    count(counts.issues, found.includes(true));
  };
}

/** A revision's counts after so many runs. */
export function sample(rates, severities, runs, random) {
  const counts = noCounts();
  const run = runner(rates, severities, random);
  for (let done = 0; done < runs; done++) run(counts);
  return counts;
}

function runsUntilRollback({ before, after, severities, baselineRuns }, random) {
  const baseline = sample(before, severities, baselineRuns, random);
  const candidate = noCounts();
  const run = runner(after, severities, random);
  for (let runs = 1; runs <= RUNS; runs++) {
    run(candidate);
    if (lookForRise(baseline, candidate).verdict === 'rise') return runs;
  }
  return Infinity;
}

/** The share of trials that end in a rollback, and the median run at which, counting the others as never. */
export function simulate(setting, trials, random) {
  const ends = Array.from({ length: trials }, () => runsUntilRollback(setting, random)).sort((a, b) => a - b || 0);
  return { rolledBack: ends.filter(Number.isFinite).length / trials, medianRuns: ends[Math.floor(trials / 2)] };
}
