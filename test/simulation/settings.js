import { seededRandom } from './random.js';
import { LAYOUTS, simulate } from './trials.js';

/** Each setting draws from a stream of its own, so that its result does not depend on the others. */
function inEachLayout(setting, trials) {
  return Object.values(LAYOUTS).map((severities) => {
    const whole = { ...setting, severities };
    return simulate(whole, trials, seededRandom(JSON.stringify(whole)));
  });
}

/** Nothing changes: failures and issues both stay at the rate, and every rollback is false. */
export const UNCHANGED = [0.01, 0.1, 0.4].flatMap((rate) => [30, 500].map((baselineRuns) => ({ rate, baselineRuns })));

export function simulateUnchanged({ rate, baselineRuns }, trials) {
  const rates = { failures: rate, issues: rate };
  return inEachLayout({ before: rates, after: rates, baselineRuns }, trials);
}

/** Failures and issues are both at 10%, and one of them rises. */
export const RISES = [500, 30].flatMap((baselineRuns) =>
  [0.5, 0.2].flatMap((to) => ['failures', 'issues'].map((measure) => ({ measure, to, baselineRuns }))),
);

export function simulateRise({ measure, to, baselineRuns }, trials) {
  const before = { failures: 0.1, issues: 0.1 };
  return inEachLayout({ before, after: { ...before, [measure]: to }, baselineRuns }, trials);
}
