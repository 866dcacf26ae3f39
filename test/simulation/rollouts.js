// Simulated rollouts with the default phases, and guards in the same worlds. Both use the shipped test, on all its
// measures, with a look after every unit.
import { DEFAULT_PHASES } from '#libs/domain/releases/rollout-events';
import { counted, differenceOf, NO_ARMS, opened } from '#libs/statistics/arms';
import { sizesFit } from '#libs/statistics/fit';
import { lookForRise } from '#libs/statistics/guard';
import { lookAtArms } from '#libs/statistics/rollout';
import { seededRandom } from './random.js';
import { LAYOUTS, noCounts, RUNS } from './trials.js';

const SEVERITIES = LAYOUTS['three severities'];
const BASELINE_RUNS = 500;
const USUAL = { failures: 0.1, issues: 0.1 };

/** A world gives the rates of the run that starts as the `run`th since the change, which is negative before it. */
export const UNCHANGED_WORLDS = {
  Steady: { rates: () => USUAL },
  'An outage of 40 runs': { rates: (run) => (run >= 100 && run < 140 ? { ...USUAL, failures: 1 } : USUAL) },
  'Issues drift from 10% to 20%': {
    rates: (run) => ({ ...USUAL, issues: 0.1 + 0.1 * Math.min(1, Math.max(0, run / RUNS)) }),
  },
  // Three runs in ten are bad in a conversation that goes badly, and a third of conversations do.
  'Conversations of ten': {
    length: 10,
    // A miss is counted only once it has been quiet, by when this many more have begun.
    settling: 100,
    rates: (_run, _arm, luck) => (luck < 1 / 3 ? { failures: 0.3, issues: 0.3 } : { failures: 0, issues: 0 }),
  },
};

export const RISEN_WORLDS = [1, 0.5, 0.2].flatMap((to) =>
  ['failures', 'issues'].map((measure) => ({
    measure,
    to,
    rates: (_run, arm) => (arm === 'candidate' ? { ...USUAL, [measure]: to } : USUAL),
  })),
);

/** Each with its true difference in failures. */
export const INTERVAL_WORLDS = [
  ['An outage of 40 runs', UNCHANGED_WORLDS['An outage of 40 runs'], 0],
  ['Conversations of ten', UNCHANGED_WORLDS['Conversations of ten'], 0],
  ['Failures 10% → 20%', RISEN_WORLDS.find(({ measure, to }) => measure === 'failures' && to === 0.2), 0.1],
];

/** Whether a unit is a hit, for each measure on which it counts. As in the server, a failed run is not evaluated. */
function unitOf({ rates, length = 1 }, first, arm, random) {
  const [hits, luck] = [{}, random()];
  for (let run = first; run < first + length; run++) {
    const { failures, issues } = rates(run, arm, luck);
    const failed = random() < failures;
    hits.failures ||= failed;
    if (failed) continue;
    const perSeverity = 1 - (1 - issues) ** (1 / SEVERITIES.length);
    for (const severity of SEVERITIES) hits[severity] = random() < perSeverity || (hits[severity] ?? false);
    hits.issues = SEVERITIES.some((severity) => hits[severity]);
  }
  return hits;
}

/** Yields the sums after each unit, and how many units have met the candidate. */
function* rollout(world, random) {
  const measures = {};
  const [sizes, quiet] = [[], []];
  const count = ({ unit, hits }, hit) => {
    for (const measure in hits) if (hits[measure] === hit) measures[measure] = counted(measures[measure], unit, hit);
  };
  let [run, met] = [0, 0];
  for (const { percent, runs } of DEFAULT_PHASES) {
    const size = { share: percent / 100, control: 0, candidate: 0 };
    sizes.push(size);
    for (; size.candidate < runs; run += world.length ?? 1) {
      const unit = { arm: random() < size.share ? 'candidate' : 'control', share: size.share };
      size[unit.arm]++;
      if (unit.arm === 'candidate') met++;
      const hits = unitOf(world, run, unit.arm, random);
      for (const measure in hits) measures[measure] = opened(measures[measure] ?? NO_ARMS, unit);
      count({ unit, hits }, true);
      if (quiet.push({ unit, hits }) > (world.settling ?? 0)) count(quiet.shift(), false);
      yield { measures, sizes, met };
    }
  }
}

function untilStop(world, random) {
  for (const { measures, sizes, met } of rollout(world, random))
    if (lookAtArms(measures, () => sizesFit(sizes)).verdict === 'rise') return met;
  return Infinity;
}

function untilRollback(world, random) {
  const [baseline, candidate, { length = 1 }] = [noCounts(), noCounts(), world];
  for (let run = -BASELINE_RUNS; run < RUNS * length; run += length) {
    const counts = run < 0 ? baseline : candidate;
    const hits = unitOf(world, run, run < 0 ? 'control' : 'candidate', random);
    for (const measure in hits) {
      counts[measure].trials++;
      counts[measure].hits += Number(hits[measure]);
    }
    if (run >= 0 && lookForRise(baseline, candidate).verdict === 'rise') return run / length + 1;
  }
  return Infinity;
}

function summary(until, world, trials, seed) {
  const random = seededRandom(seed);
  const ends = Array.from({ length: trials }, () => until(world, random)).sort((a, b) => a - b || 0);
  return { stopped: ends.filter(Number.isFinite).length / trials, medianRuns: ends[Math.floor(trials / 2)] };
}

export const simulateRollouts = (world, trials) => summary(untilStop, world, trials, 'rollouts');
export const simulateGuards = (world, trials) => summary(untilRollback, world, trials, 'guards');

/** How often the interval of failures misses the true difference at any look, and its mean half-width at the end. */
export function simulateIntervals(world, difference, trials) {
  const random = seededRandom('intervals');
  let [missed, widths] = [0, 0];
  for (let trial = 0; trial < trials; trial++) {
    let [hasMissed, low, high] = [false, -1, 1];
    for (const { measures } of rollout(world, random)) {
      [low, high] = differenceOf(measures.failures)?.interval ?? [-1, 1];
      hasMissed ||= difference < low || difference > high;
    }
    missed += Number(hasMissed);
    widths += high - low;
  }
  return { missed: missed / trials, margin: widths / trials / 2 };
}
