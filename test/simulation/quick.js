// Prints, as JSON for guard.spec.ts, the first trials of those that `npm run simulate` runs.
import { chanceOfFalseRollback } from './exact.js';
import { RISES, simulateRise, simulateUnchanged, UNCHANGED } from './settings.js';

const unchanged = UNCHANGED.flatMap((setting) =>
  simulateUnchanged(setting, 150).map((end) => ({ ...setting, ...end })),
);
const exact = UNCHANGED.map((setting) => ({
  ...setting,
  chance: chanceOfFalseRollback(setting.rate, setting.baselineRuns),
}));
const rises = RISES.filter(({ baselineRuns }) => baselineRuns === 500).flatMap((setting) =>
  simulateRise(setting, 500).map((end) => ({ ...setting, ...end })),
);
console.log(JSON.stringify({ unchanged, exact, rises }));
