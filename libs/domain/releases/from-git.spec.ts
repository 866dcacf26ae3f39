import { describe, expect, test } from '@jest/globals';
import { abandon } from '../revisions/drafts.js';
import { digest, type Expected, given, type Step } from '../testing/given.js';
import { approved, changed, promoted, reviewRequired, rolledBack } from '../testing/release-steps.js';
import { agent, candidate, NOTE } from '../testing/steps.js';
import { type ImportedVersion, importVersion, type Push, push } from './from-git.js';

const fileOf = (instructions: string) => ({ candidate: candidate({ instructions }), note: NOTE });
const pushed =
  (text: string, options?: Partial<Push>): Step =>
  (context) =>
    push(context, agent, { ...fileOf(text), activate: false, live: false, ...options });
const imported = (id: string, texts: string[], options?: Partial<ImportedVersion>): Step =>
  texts.map(
    (text, index) => (context) =>
      importVersion(context, agent, {
        ...fileOf(text),
        provenance: {},
        commit: digest(String(index)),
        import: id,
        mayActivate: true,
        ...options,
      }),
  );

const [activate, live] = [{ activate: true }, { activate: true, live: true }];
const CREATED: Expected[] = ['AgentCreated', 'RevisionSaved', 'RevisionActivated'];
const DRAFTED: Expected[] = ['DraftForked', 'RevisionSaved'];

describe('a push', () => {
  test('creates the agent, and does nothing with what is active', () =>
    given()
      .when(pushed('one'), pushed('one'), pushed('one', activate))
      .then(...CREATED));

  test('saves a draft once, and activates that one', () =>
    given(pushed('one'))
      .when(pushed('two'), pushed('two'), pushed('two', activate))
      .then(...DRAFTED, ['RevisionActivated', { revision: 2, via: 'push' }]));

  test('does not take up a draft that was abandoned', () =>
    given(pushed('one'), pushed('two'), (context) => abandon(context, agent, 2))
      .when(pushed('two'))
      .then(...DRAFTED));

  test('of older text makes a new revision', () =>
    given(pushed('one'), pushed('two', activate))
      .when(pushed('one', activate))
      .then(...DRAFTED, ['RevisionActivated', { revision: 3 }]));

  test('from a pipeline that runs again does not undo a rollback, unless it says what it replaces', () => {
    const story = [pushed('one'), pushed('bad', activate), rolledBack()];
    given(story).when(pushed('bad'), pushed('bad', activate), pushed('bad', live)).then();
    given(story)
      .when(pushed('bad', { ...activate, replaces: 2 }))
      .thenRefused('active-changed');
    given(story)
      .when(pushed('bad', { ...activate, replaces: 1 }))
      .then(...DRAFTED, 'RevisionActivated');
  });

  test.each([
    ['push', pushed('one')],
    ['import', imported('a', ['one'])],
  ])('needs `replaces` once production has moved since the last %s', (_, first) => {
    given(first, changed()).when(pushed('two', activate)).thenRefused('production-moved', { activeRevision: 2 });
    given(first, changed())
      .when(pushed('two', { ...activate, replaces: 2 }))
      .then(...DRAFTED, 'RevisionActivated');
  });

  test('under review leaves a draft, and goes through once that is approved', () => {
    given(pushed('one'), reviewRequired)
      .when(pushed('two', live))
      .thenExpect(({ outcome }) => expect(outcome).toEqual({ result: 'drafted', revision: 2, awaitingReview: true }));
    given(pushed('one'), reviewRequired, pushed('two'), approved(2))
      .when(pushed('two', live))
      .then('RevisionActivated', 'AgentPromoted');
  });

  test('arms its guard after going live', () =>
    given(pushed('one'))
      .when(pushed('two', { ...live, guard: true }))
      .then(...DRAFTED, 'RevisionActivated', 'AgentPromoted', ['GuardArmed', { against: 1, mode: 'live' }]));

  test('of a new agent goes without its guard', () =>
    given()
      .when(pushed('one', { ...live, guard: true }))
      .then(...CREATED, 'AgentPromoted'));
});

describe('an import', () => {
  test('adds only what is new', () =>
    given(imported('a', ['one', 'one', 'two']))
      .when(imported('b', ['one', 'one', 'two', 'one']))
      .then(...DRAFTED, ['RevisionActivated', { revision: 3, via: 'import' }], 'CommitImported'));

  test('leaves no known-good revision but the last of each import', () => {
    const story = [imported('a', ['one', 'two']), imported('b', ['one', 'two', 'three', 'four'])];
    given(story)
      .when(rolledBack())
      .then(['RevisionRolledBack', { revision: 2 }]);
    given(story, rolledBack())
      .when(rolledBack({ replaces: 2 }))
      .thenRefused('nothing-to-roll-back-to');
  });

  test.each([
    ['is live', promoted()],
    ['was changed here', changed()],
    ['needs review', reviewRequired],
  ])('adds only drafts to an agent that %s', (_, step) =>
    given(imported('a', ['one']), step)
      .when(imported('b', ['one', 'two']))
      .then(...DRAFTED, 'CommitImported'),
  );
});
