// The guard's error on one measure, summed over every way that the runs can go, so with no sampling noise.
import { lookForRise } from '#libs/statistics/guard';
import { logChoose } from '#libs/statistics/log-beta';
import { noCounts, RUNS } from './trials.js';

/** Baselines less likely than this are not followed, and count as false rollbacks. */
const NEGLIGIBLE = 1e-8;

function chanceOfRollback(baseline, rate) {
  const [before, after] = [{ ...noCounts(), failures: baseline }, noCounts()];
  const acts = (trials, hits) => lookForRise(before, { ...after, failures: { trials, hits } }).verdict === 'rise';
  // The chance of each number of hits so far, with no rollback yet.
  const watching = new Float64Array(RUNS + 2);
  watching[0] = 1;
  // The fewest hits at which the guard acts. It never falls as runs are added.
  let limit = 0;
  let rolledBack = 0;
  for (let trials = 1; trials <= RUNS; trials++) {
    while (limit <= trials && !acts(trials, limit)) limit++;
    for (let hits = limit; hits > 0; hits--) watching[hits] += rate * (watching[hits - 1] - watching[hits]);
    watching[0] *= 1 - rate;
    rolledBack += watching[limit];
    watching[limit] = 0;
  }
  return rolledBack;
}

export function chanceOfFalseRollback(rate, trials) {
  let total = 0;
  for (let hits = 0; hits <= trials; hits++) {
    const chance = Math.exp(logChoose(trials, hits) + hits * Math.log(rate) + (trials - hits) * Math.log(1 - rate));
    total += chance * (chance < NEGLIGIBLE ? 1 : chanceOfRollback({ trials, hits }, rate));
  }
  return total;
}
