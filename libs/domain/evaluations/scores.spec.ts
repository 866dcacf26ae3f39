import { describe, test } from '@jest/globals';
import { recorded, type StateReader } from '../kernel/state.js';
import { by, given, step } from '../testing/given.js';
import { changed } from '../testing/release-steps.js';
import { failed, finished, requested, run, started, tested } from '../testing/run-steps.js';
import { agent, anAgent } from '../testing/steps.js';
import { scoresIn } from './score-sums.js';
import { score } from './scores.js';
import { totals } from './state.js';

const scored = (value: number | boolean, name = 'helpful', id = run) => step(score, id, { name, value });
const sums = (state: StateReader) => Object.fromEntries(scoresIn(recorded(state, totals, [agent, 1, 'dry-run']).tally));
const completed = [anAgent(), started(), finished()];

describe('a score', () => {
  test('that its author sends again appends nothing', () =>
    given(completed, scored(true))
      .when(scored(true), by('ann', scored(true)))
      .then('RunScored'));

  test('replaces the earlier one of its name, and leaves no trace of a wild one', () =>
    given(completed, scored(3.3), scored(true, 'kind'), scored(1e15))
      .when(scored(0.1))
      .thenReads(sums, { helpful: { count: 1, sum: 0.1, squares: 0.1 * 0.1 }, kind: { count: 1, isBinary: true } }));

  test('counts once its run has ended, failed or not, and never for a test', () =>
    given(anAgent(), started(), scored(2), started('run-2'), scored(5, 'helpful', 'run-2'))
      .when(failed(), tested(1, { claim: true }, 'test-1'), finished({}, 'test-1'), scored(7, 'helpful', 'test-1'))
      .thenReads(sums, { helpful: { count: 1, sum: 2 } }));

  test('is not for a run that waits', () =>
    given(anAgent(), requested()).when(scored(1)).thenRefused('run-not-completed', 'has not started'));

  test('has one of 50 names for each revision', () => {
    const full = [completed, Array.from({ length: 50 }, (_, index) => scored(1, `name-${index}`))];
    given(full).when(scored(1)).thenRefused('invalid', '50 names');
    given(full).when(scored(2, 'name-7')).then('RunScored');
    given(full, changed(), started('run-2'))
      .when(scored(1, 'helpful', 'run-2'))
      .then('RunScored');
  });
});
