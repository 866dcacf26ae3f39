import { test } from '@jest/globals';
import { importVersion } from '../releases/from-git.js';
import { completeRollout, stopRollout } from '../releases/rollouts.js';
import { deploy } from '../releases/staging.js';
import { given, step, type Step } from '../testing/given.js';
import { changed, promoted, released, rolledBack } from '../testing/release-steps.js';
import { agent, aStagingCopy, candidate, drafted, NOTE } from '../testing/steps.js';
import {
  aDraft,
  type Behaviour,
  breaks,
  cancelled,
  criteria,
  good,
  type Options,
  played,
  tried,
} from '../testing/trial-steps.js';
import { changePolicy } from '../workspace/decisions.js';

const required = [step(changePolicy, { requireTrial: true }), aDraft];
const had = (id: string, behave: Behaviour, options?: Options) => [tried(1, { id, ...options }), played(behave, id)];
const refused = (history: Step[], words: string) =>
  given(required, history).when(released(2)).thenRefused('trial-required', words);
const allowed = (...history: Step[]) => given(required, history).when(released(2)).then('RevisionActivated');

test('a release needs the latest trial of its hash to have passed', () => {
  refused([], 'No trial');
  refused([tried()], 'No trial');
  allowed(had('a', good));
  refused([had('a', good), tried(), cancelled], 'incomplete');
  allowed(tried(), cancelled, had('a', good));
});

test('against the revision that is active now', () =>
  given(required, drafted({ criteria }), had('a', good), had('b', good, { revision: 3 }), released(3))
    .when(released(2, { replaces: 3 }))
    .thenRefused('trial-required', 'another revision than 3'));

test("after a failure only an operator's trial counts, and any later failure", () => {
  const operator = { role: 'operator' } as const;
  refused([had('a', breaks), had('b', good)], 'an operator');
  allowed(had('a', breaks), had('b', good, operator));
  refused([had('a', breaks), had('b', good, operator), had('c', breaks)], 'Trial c');
});

test('the same text in another draft keeps its standing', () =>
  given(required, had('a', breaks), drafted({ criteria, instructions: 'Revision 2.' }))
    .when(had('b', good, { revision: 3 }), released(3))
    .thenRefused('trial-required', 'Trial a'));

test('it blocks neither going live on a first revision nor a rollback', () =>
  given(required, promoted(), had('a', good), released(2))
    .when(rolledBack({ to: 1 }))
    .then('RevisionRolledBack'));

test('it holds a rollout back too', () =>
  given(required)
    .when(released(2, { rollout: true }))
    .thenRefused('trial-required'));

test("a failure during the rollout holds its candidate back, until an operator's trial passes", () => {
  const rolling = [required, had('a', good), released(2, { rollout: true })];
  const completed = step(completeRollout, agent);
  given(rolling).when(completed).then('RolloutEnded', 'RevisionActivated');
  given(rolling, had('b', breaks)).when(completed).thenRefused('trial-required');
  given(rolling, had('b', breaks)).when(released(2)).thenRefused('trial-required');
  given(rolling, had('b', breaks), had('c', good, { role: 'operator' }))
    .when(completed)
    .then('RolloutEnded', 'RevisionActivated');
});

test('a stopped candidate has never been active, so going to it is a release', () => {
  const stopped = [required, had('a', good), released(2, { rollout: true }), step(stopRollout, agent)];
  given(stopped, had('b', breaks))
    .when(rolledBack({ to: 2 }))
    .thenRefused('trial-required');
  given(stopped, released(2), rolledBack({ to: 1, replaces: 2 }), had('b', breaks))
    .when(rolledBack({ to: 2 }))
    .then('RevisionRolledBack');
});

test('an import stops at a draft', () => {
  const imported = (commit: string) =>
    step(importVersion, agent, {
      candidate: candidate({ instructions: commit }),
      note: NOTE,
      provenance: {},
      commit,
      import: 'import-1',
      mayActivate: true,
    });
  given(required[0], imported('first')).when(imported('second')).thenAnswers({ result: 'drafted' });
});

test('a trial on a staging copy counts for its deploy', () => {
  const off = step(changePolicy, { requireTrial: false });
  const onCopy = [aStagingCopy, off, changed({ criteria }, {}, 'copy'), step(changePolicy, { requireTrial: true })];
  const deployed = step(deploy, 'copy', { note: NOTE });
  given(required, onCopy).when(deployed).thenRefused('trial-required');
  given(required, onCopy, had('a', good, { name: 'copy', base: 1 }))
    .when(deployed)
    .thenAnswers(3);
});
