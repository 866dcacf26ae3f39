import { describe, test } from '@jest/globals';
import { Configuration } from '#libs/configuration/schema';
import type { StateReader } from '../kernel/state.js';
import { by, digest, given, step } from '../testing/given.js';
import { changed, erased, released } from '../testing/release-steps.js';
import { aQueue, queue, started, tested } from '../testing/run-steps.js';
import { agent, anAgent, attaching, candidate, paused } from '../testing/steps.js';
import { changePolicy } from '../workspace/decisions.js';
import { abandon, discardEdits, edit, fork, type Fork, save } from './drafts.js';
import { edits } from './state.js';

const forked = (from?: Fork) => step(fork, agent, from);
const saved = (config: Partial<Configuration>, baseVersion = 1, revision = 2) =>
  step(save, agent, revision, { candidate: candidate(config), baseVersion });
const edited = (text: string, revision = 2) =>
  step(edit, agent, revision, { config: { instructions: text }, hash: digest(text) });
const abandoned = (revision = 2) => step(abandon, agent, revision);

const aDraft = [anAgent(), forked()];
const [second, third] = [{ instructions: 'Second.' }, { instructions: 'Third.' }];

describe('a fork', () => {
  test('is an exact copy of the active revision, under the next number', () =>
    given(aDraft)
      .when(forked())
      .then(['DraftForked', { revision: 3, from: 1, base: 1, hash: candidate().hash }]));

  test('of another revision takes its latest version, or the one that is named', () =>
    given(aDraft, saved(second), saved(third, 2))
      .when(forked({ from: 2 }), forked({ from: 2, fromVersion: 2 }))
      .then(
        ['DraftForked', { hash: candidate(third).hash, base: 1 }],
        ['DraftForked', { hash: candidate(second).hash }],
      ));

  test('of what does not exist is refused', () => {
    given(aDraft)
      .when(forked({ from: 3 }))
      .thenRefused('not-found', 'revision 3');
    given(aDraft)
      .when(forked({ fromVersion: 2 }))
      .thenRefused('not-found', 'version 2');
  });
});

describe('edits', () => {
  const editsOf = (member: string) => (state: StateReader) => state.get(edits, [agent, 2, member]);

  test('are not checked, make no version, and are recorded only when they change', () =>
    given(aDraft)
      .when(edited(''), edited(''))
      .then(['DraftEdited', { baseVersion: 1 }]));

  test('stay on the version that they began from', () =>
    given(aDraft, edited('Half'), by('ann', saved(second)))
      .when(edited('More'))
      .then(['DraftEdited', { baseVersion: 1 }]));

  test("are cleared by their own member's save, and by no other", () => {
    const both = [aDraft, edited('Mine'), by('ann', edited('Hers'))];
    given(both).when(saved(second)).thenReads(editsOf('admin'), undefined);
    given(both)
      .when(saved(second))
      .thenReads(editsOf('ann'), { hash: digest('Hers') });
  });

  test('are discarded once', () =>
    given(aDraft, edited('Half'))
      .when(step(discardEdits, agent, 2), step(discardEdits, agent, 2))
      .then('DraftEditsDiscarded'));
});

describe('a save', () => {
  test('appends a version', () =>
    given(aDraft)
      .when(saved(second))
      .then(['RevisionSaved', { revision: 2, version: 2 }]));

  test('is refused if somebody has saved the draft since', () =>
    given(aDraft, by('ann', saved(second)))
      .when(saved(third))
      .thenRefused('stale-version', 'saved by ann'));

  test('is not made stale by runs, other revisions or a pause', () =>
    given(aDraft, started(), tested(2, { claim: true }, 'run-2'), changed(), paused)
      .when(saved(second))
      .then('RevisionSaved'));

  test('of what is already saved makes no version, in whatever order its keys are', () =>
    given(aDraft, saved({ extra: { x: 1, y: 2 } }))
      .when(saved({ extra: { y: 2, x: 1 } }, 2))
      .then());

  test("of what is already saved still clears the saver's edits", () =>
    given(aDraft, edited('Half')).when(saved({})).then('DraftEditsDiscarded'));

  test('names every fault', () =>
    given(aDraft, aQueue())
      .when(
        saved({
          instructions: ' ',
          ...attaching('absent'),
          queues: [queue, 'absent'],
          tools: ['Read', 'crm.refnud'],
          gates: ['crm.Refund'],
        }),
      )
      .thenRefused('invalid-configuration', {
        errors: ['instructions', 'files[0]', 'queues[1]', 'tools[1]', 'gates[0]'].map((path) => ({
          path: `config.${path}`,
        })),
      }));

  test('needs a tool only where the policy says so', () => {
    const policy = step(changePolicy, { requireTool: true });
    given(aDraft, policy)
      .when(saved(second))
      .thenRefused('invalid-configuration', { errors: [{ path: 'config.tools' }] });
    given(aDraft, policy)
      .when(saved({ tools: ['Read'] }))
      .then('RevisionSaved');
  });

  test('keeps a text that is sent again after its erasure, though its hash is the same', () =>
    given(aDraft, saved(second), erased(2))
      .when(saved(second, 2))
      .then(['RevisionSaved', { version: 3 }]));
});

describe('a revision that has been active', () => {
  test.each([1, 2])('is frozen, as revision %i is', (revision) => {
    for (const change of [saved(second, 1, revision), edited('More', revision), abandoned(revision)])
      given(aDraft, released(2)).when(change).thenRefused('revision-frozen');
  });
});

describe('an abandoned draft', () => {
  test('takes no save and no edit', () => {
    for (const change of [saved(second), edited('More')])
      given(aDraft, abandoned()).when(change).thenRefused('draft-abandoned');
  });

  test('stays in history, and can be forked', () =>
    given(aDraft)
      .when(abandoned(), abandoned(), forked({ from: 2 }))
      .then('DraftAbandoned', ['DraftForked', { revision: 3 }]));
});
