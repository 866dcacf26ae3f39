import { describe, test } from '@jest/globals';
import { stage } from '../proposals/applying.js';
import { openProposal } from '../proposals/conversation.js';
import { deploy } from '../releases/staging.js';
import { by, given, step, type Step, withId } from '../testing/given.js';
import { approved, changed, erased, promoted, reviewRequired } from '../testing/release-steps.js';
import { agent, anAgent, aStagingCopy, candidate, drafted, NOTE } from '../testing/steps.js';
import { fork, type Fork, save } from './drafts.js';
import { approve, awaitsReview } from './review.js';
import { findRevision } from './state.js';

const forked = (from?: Fork, name = agent) => step(fork, name, from);
const saved =
  (revision: number, instructions: string, name = agent): Step =>
  (context) => {
    const baseVersion = findRevision(context.state, name, revision).version;
    return save(context, name, revision, { candidate: candidate({ instructions }), baseVersion });
  };
const approves = (member: string, revision: number, name = agent) =>
  by(member, (context) => approve(context, name, revision, findRevision(context.state, name, revision).hash));

const annsDraft = by('ann', anAgent(), drafted());

describe('an approval', () => {
  test('is of one exact version, and is recorded once', () =>
    given(annsDraft)
      .when(approves('bob', 2), approves('cy', 2))
      .then(['RevisionApproved', { revision: 2, version: 2 }]));

  test('is refused if the draft was saved since it was read', () =>
    given(annsDraft, by('ann', saved(2, 'Slipped in.')))
      .when(step(approve, agent, 2, candidate({ instructions: 'Revision 2.' }).hash))
      .thenRefused('hash-mismatch'));

  test('is voided by a later save', () =>
    given(annsDraft, reviewRequired, approves('bob', 2))
      .when(by('ann', saved(2, 'Later.')))
      .thenReads((state) => awaitsReview(state, findRevision(state, agent, 2)), true));

  test('is refused for what was erased', () =>
    given(annsDraft, erased(2)).when(approves('bob', 2)).thenRefused('content-erased'));

  test('is not for whoever forked the draft, or saved any of its versions', () => {
    const shared = [anAgent(), by('ann', forked()), by('bob', saved(2, 'Two.')), by('cy', saved(2, 'Three.'))];
    for (const member of ['ann', 'bob', 'cy']) given(shared).when(approves(member, 2)).thenRefused('self-approval');
  });
});

describe('authors follow their text', () => {
  test("through a colleague's forks, changed or not", () => {
    const forks = [annsDraft, by('bob', forked({ from: 2 }), forked({ from: 3 }), saved(4, 'And more.'))];
    given(forks).when(approves('ann', 3)).thenRefused('self-approval', 'revision 2');
    given(forks).when(approves('ann', 4)).thenRefused('self-approval', 'revision 2');
    given(forks).when(approves('cy', 4)).then('RevisionApproved');
  });

  test('into a restored version, though a later one was approved, which gains none who saved later', () => {
    const restored = [
      annsDraft,
      by('cy', saved(2, 'Later.')),
      approved(2),
      by('bob', forked({ from: 2, fromVersion: 2 })),
    ];
    given(restored).when(approves('ann', 3)).thenRefused('self-approval');
    given(restored).when(approves('cy', 3)).then('RevisionApproved');
  });

  test('from a proposal into forks of its draft', () =>
    given(
      anAgent(),
      by(
        'ann',
        withId('proposal-1', step(openProposal, { agent }, 'Say two', { candidate: candidate({ title: 'Two' }) })),
      ),
      by('bob', step(stage, 'proposal-1', { candidate: candidate({ title: 'Two' }) }), forked({ from: 2 })),
    )
      .when(approves('ann', 3))
      .thenRefused('self-approval'));

  test('until it has been approved', () =>
    given(annsDraft, approved(2), by('bob', forked({ from: 2 })))
      .when(approves('ann', 3))
      .then('RevisionApproved'));

  test('until it has been live', () =>
    given(by('ann', anAgent(), promoted()), by('bob', forked()))
      .when(approves('ann', 2))
      .then('RevisionApproved'));

  test("into a mere copy of their agent, but not into a colleague's change to it", () => {
    const copies = [by('ann', anAgent()), by('bob', forked(), drafted(), aStagingCopy)];
    given(copies).when(approves('ann', 2)).thenRefused('self-approval');
    given(copies)
      .when(approves('ann', 1, 'copy'))
      .thenRefused('self-approval', 'of production');
    given(copies).when(approves('ann', 3)).then('RevisionApproved');
  });

  test('past an activation in a staging copy, whose maker is no author of its changes', () => {
    const staged = [
      by('ann', anAgent()),
      by('cy', aStagingCopy),
      by('ann', changed({}, {}, 'copy')),
      by('bob', changed({}, {}, 'copy')),
    ];
    given(staged)
      .when(approves('ann', 3, 'copy'))
      .thenRefused('self-approval');
    given(staged)
      .when(approves('cy', 3, 'copy'))
      .then('RevisionApproved');
  });

  test('until the staging copy has deployed it', () =>
    given(
      by('ann', anAgent(), aStagingCopy, changed({}, {}, 'copy'), step(deploy, 'copy', { note: NOTE })),
      by('bob', forked({}, 'copy'), saved(3, 'Three.', 'copy')),
    )
      .when(approves('ann', 3, 'copy'))
      .then('RevisionApproved'));
});
