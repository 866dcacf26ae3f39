import { describe, test } from '@jest/globals';
import { pause } from '../agents/decisions.js';
import { after, by, type Expected, given } from '../testing/given.js';
import { changed, erased, promoted, released, reviewRequired, rolledBack } from '../testing/release-steps.js';
import { agent, anAgent, drafted } from '../testing/steps.js';

const to = (revision: number): Expected => ['RevisionRolledBack', { revision }];
const back = (revision: number) => rolledBack({ to: revision });
const [oneTwo, oneTwoThree] = [
  [anAgent(), changed()],
  [anAgent(), changed(), changed()],
];

describe('the last known-good revision', () => {
  test('is the one that the active revision first replaced', () => given(oneTwoThree).when(rolledBack()).then(to(2)));

  test('after 1, 2, 3, 4 and a rollback to 2 is 1', () =>
    given(oneTwoThree, changed(), back(2))
      .when(rolledBack({ replaces: 2 }))
      .then(to(1)));

  test('is missing for a first revision', () =>
    given(oneTwo, back(1))
      .when(rolledBack({ replaces: 1 }))
      .thenRefused('nothing-to-roll-back-to'));

  test('is not one that was erased', () => given(oneTwoThree, erased(2)).when(rolledBack()).then(to(1)));

  test('is not one that was last left by a rollback', () =>
    given(oneTwoThree, back(2), back(1), back(3)).when(rolledBack()).then(to(1)));

  test('may be one that was left by a return to a later revision, which is a step forward', () =>
    given(oneTwoThree, back(2), back(3)).when(rolledBack()).then(to(2)));

  test('goes by the order of first activation, and not of numbers', () =>
    given(anAgent(), drafted(), changed(), released(2, { replaces: 3 }))
      .when(rolledBack(), back(2), rolledBack())
      .then(to(3), to(2), to(3)));
});

describe('a second rollback', () => {
  const first = [oneTwoThree, by('ops-1', rolledBack())];

  test.each([{}, { ifActive: 2 }])('with %j is told for five minutes who made the first', (rollback) =>
    given(first, after(299_999))
      .when(rolledBack(rollback))
      .thenRefused('just-rolled-back', 'ops-1 rolled back from revision 3 to 2'),
  );

  test('goes through after that', () => given(first, after(300_000)).when(rolledBack()).then(to(1)));

  test.each([{ replaces: 2 }, { to: 1 }])('goes through at once with %j', (rollback) =>
    given(first).when(rolledBack(rollback)).then(to(1)),
  );

  test('goes through at once if something was activated since', () =>
    given(first, changed()).when(rolledBack()).then(to(2)));
});

describe('a rollback', () => {
  test('never goes to a draft', () => given(anAgent(), drafted()).when(back(2)).thenRefused('never-active'));

  test('is what releasing an inactive revision comes to', () => given(oneTwo).when(released(1)).then(to(1)));

  test('is blocked by no review and no pause, if its target was live', () =>
    given(anAgent(), promoted(), changed(), reviewRequired, (context) => pause(context, agent))
      .when(rolledBack())
      .then(to(1)));

  test('needs a review only to put live a revision that was never live or approved', () => {
    given(oneTwo, reviewRequired).when(rolledBack()).then(to(1));
    given(oneTwo, promoted(), reviewRequired).when(rolledBack()).thenRefused('review-required');
  });
});
