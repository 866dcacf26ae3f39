// Plays the rule of trials on agents whose chance to meet each criterion is known.
import { assess, isRejected } from '#libs/statistics/trial';
import { seededRandom } from './random.js';

/** How many of the airline agent's 50 tasks passed in none of their four recorded runs, in one, and so on up to all. */
export const AIRLINE_TASKS = [14, 12, 10, 4, 10];
export const airline = AIRLINE_TASKS.flatMap((tasks, passes) => Array(tasks).fill([passes / 4]));

const times = (count, value) => Array(count).fill(value);
const unchanged = (base) => ({ base, candidate: base });
const withLast = (base, rates) => ({ base, candidate: base.with(-1, rates) });
const fourCriteria = airline.map(([rate]) => times(4, rate ** (1 / 4)));

/** Each side is a list of examples, and each example a list of pass rates, one for each criterion. */
export const UNCHANGED = {
  'The airline agent': unchanged(airline),
  'The same pass rates, over 4 criteria': unchanged(fourCriteria),
  '50 examples, a criterion of 50%': unchanged(times(50, [0.5])),
  '50 examples, 5 criteria of 50%': unchanged(times(50, times(5, 0.5))),
  '25 examples, half of them with 5 criteria of 50%': unchanged([...times(13, [0.5]), ...times(12, times(5, 0.5))]),
  '25 examples, 20 criteria of 50%': unchanged(times(25, times(20, 0.5))),
};

export const WORSE = {
  'One solid example always fails': withLast(airline, [0]),
  'The same, in one of 4 criteria': withLast(fourCriteria, [1, 1, 1, 0]),
  'One solid example fails half the time': withLast(airline, [0.5]),
  'Every pass rate falls by a tenth': { base: airline, candidate: airline.map(([rate]) => [rate * 0.9]) },
  'Every pass rate falls by half': { base: airline, candidate: airline.map(([rate]) => [rate * 0.5]) },
  '500 examples fall from 90% to 80%': { base: times(500, [0.9]), candidate: times(500, [0.8]) },
};

export function simulateGate({ base, candidate }, count) {
  const random = seededRandom('gate');
  const missed = (rates) => rates.flatMap((rate, criterion) => (random() < rate ? [] : [String(criterion)]));
  const play = (at) => ({ base: missed(base[at]), candidate: missed(candidate[at]) });
  let [rejected, anyBreak, rounds] = [0, 0, 0];
  for (let trial = 0; trial < count; trial++) {
    const examples = base.map((_, at) => [play(at)]);
    let found = assess(examples);
    while (found.findings.some(({ isUnconfirmed }) => isUnconfirmed)) {
      found.findings.forEach(({ isUnconfirmed }, at) => isUnconfirmed && examples[at].push(play(at)));
      found = assess(examples);
    }
    rejected += Number(isRejected(found));
    anyBreak += Number(found.suspects > 0);
    rounds += examples.flat().length;
  }
  return { rejected: rejected / count, anyBreak: anyBreak / count, runsPerExample: (2 * rounds) / count / base.length };
}
