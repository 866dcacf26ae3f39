import { describe, expect, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import { Role } from '../access/roles.js';
import type { ProblemCode } from '../kernel/refusal.js';
import type { StateReader } from '../kernel/state.js';
import { claimAttempt } from '../outbox/decisions.js';
import { save } from '../revisions/drafts.js';
import { asking, by, digest, given, step, withId } from '../testing/given.js';
import { approved, changed, released, reviewRequired } from '../testing/release-steps.js';
import { failed, interrupted, requested, run, started, theRun } from '../testing/run-steps.js';
import { agent, anAgent, candidate, NOTE, paused, settings } from '../testing/steps.js';
import { changePolicy } from '../workspace/decisions.js';
import { requireMayGoOn } from './actions.js';
import { apply, type Change, restore, stage } from './applying.js';
import { acceptDiagnosis, type Author, discard, openProposal, reply } from './conversation.js';
import { RoundOutcome } from './events.js';
import { finishRound, REVISING } from './revising.js';
import { findProposal } from './state.js';

const id = 'proposal-1';
const change = { candidate: candidate({ instructions: 'Check the order first.' }) };
const second = { candidate: candidate({ instructions: 'Second thoughts.' }) };
const reviser = { model: 'local:reviser' };

const theProposal = (state: StateReader) => findProposal(state, id);
const proposed = (author: Author = change) =>
  withId(id, step(openProposal, { agent }, 'It refunds too readily.', author));
const proposedFromRun = (name = id) => withId(name, step(openProposal, { run }, 'This went wrong.', change));
const replied = (author: Author) => step(reply, id, 'Rather this.', author);
const staged = (wanted: Change = change) => step(stage, id, wanted);
const applied = (wanted: Change = change) => step(apply, id, wanted, { note: NOTE });
const restored = step(restore, id, undefined);
const discarded = step(discard, id);

const open = [anAgent(), proposed()];

describe('a proposal', () => {
  test('with a finished change has one round, and changes no revision', () =>
    given(anAgent())
      .when(proposed())
      .then(
        'ProposalOpened',
        ['ProposalRoundOpened', { round: 1, base: 1 }],
        ['ProposalRoundEnded', { outcome: 'change' }],
      ));

  test.each<[string, Author, ProblemCode]>([
    ['an unsound change', { candidate: candidate({ queues: ['absent'] }) }, 'invalid-configuration'],
    ['a change to a stale copy', { ...change, hash: digest('earlier') }, 'source-changed'],
    ['a change that changes nothing', { candidate: candidate() }, 'invalid'],
    ['neither a change nor a model', {}, 'invalid'],
  ])('is not opened with %s', (_, author, code) => given(anAgent()).when(proposed(author)).thenRefused(code));

  test('starts only from a run that has come far enough', () => {
    for (const history of [requested(), started(), [started(), interrupted()]])
      given(anAgent(), history).when(proposedFromRun()).thenRefused('run-not-revisable');
  });

  test('is the only open one of its run', () => {
    const first = [anAgent(), started(), failed(), proposedFromRun()];
    given(first).when(proposedFromRun('proposal-2')).thenRefused('proposal-open', { proposal: id });
    given(first, discarded).when(proposedFromRun('proposal-2')).thenAnswers('proposal-2');
  });

  test('has a limit of rounds', () =>
    given(open, Array(LIMITS.proposalRounds - 1).fill(replied(second)))
      .when(replied(change))
      .thenRefused('invalid', 'at most'));

  test('that is discarded leaves its draft, and cannot go on', () => {
    given(open, staged()).when(discarded, discarded).then('ProposalDiscarded');
    for (const more of [applied(), replied(second)]) given(open, discarded).when(more).thenRefused('proposal-status');
  });

  test('is carried on by its editor or an operator, and by no other editor', () => {
    const goingOn = (name: string, role: Role) =>
      asking(({ state }) => requireMayGoOn({ name, role }, theProposal(state)));
    given(anAgent(), by('ann', proposed())).when(goingOn('ann', 'editor'), goingOn('ops', 'operator')).then();
    given(anAgent(), by('ann', proposed())).when(goingOn('bob', 'editor')).thenRefused('forbidden');
  });
});

describe("the reviser's round", () => {
  const takenUp = withId(run, step(claimAttempt, REVISING, id));
  const answered = (outcome: RoundOutcome, more = {}) => step(finishRound, id, run, { outcome, reply: 'So.', ...more });
  const working = [anAgent(), proposed(reviser), takenUp];

  test.each([
    ['question', 'asking'],
    ['change', 'proposed'],
    ['diagnosis', 'diagnosed'],
    ['failure', 'failed'],
  ] as const)('that ends in a %s leaves the proposal %s', (outcome, status) =>
    given(working)
      .when(answered(outcome, outcome === 'change' ? change : {}))
      .thenReads(theProposal, { status }),
  );

  test('is an internal run, which no pause or concurrency limit holds', () =>
    given(anAgent(), settings({ concurrency: 1 }), started('run-2'), paused, proposed(reviser))
      .when(takenUp)
      .thenReads(theRun, { source: 'internal', status: 'running', proposal: id }));

  test('takes no reply while it is under way', () => given(working).when(replied({})).thenRefused('proposal-status'));

  test('is followed by one for the same model', () =>
    given(working, answered('question'))
      .when(replied({}))
      .thenExpect(({ state, pieces }) => expect(pieces.get(theProposal(state).rounds[1].model!)).toBe(reviser.model)));

  test('is interrupted by a discard, and its late result dropped', () =>
    given(working)
      .when(discarded, answered('change', change))
      .then('ProposalDiscarded', ['RunFinished', { outcome: 'interrupted' }]));

  test('is accepted only as a diagnosis', () => {
    const accepted = step(acceptDiagnosis, id);
    given(working, answered('diagnosis')).when(accepted, accepted).then('DiagnosisAccepted');
    given(working, answered('question')).when(accepted).thenRefused('proposal-status');
  });
});

describe('applying', () => {
  const saving = ['DraftForked', 'RevisionSaved', 'ProposalStaged'] as const;

  test('makes and activates a revision in one command, once', () =>
    given(open)
      .when(applied(), applied())
      .then(...saving, ['RevisionActivated', { revision: 2, hash: change.candidate.hash }], 'ProposalApplied'));

  test('activates the staged draft', () =>
    given(open, staged())
      .when(staged(), applied())
      .then(['RevisionActivated', { revision: 2 }], 'ProposalApplied'));

  test('makes a new draft if somebody has saved in the staged one', () =>
    given(open, staged(), step(save, agent, 2, { ...second, baseVersion: 2 }))
      .when(applied())
      .then(...saving, ['RevisionActivated', { revision: 3, hash: change.candidate.hash }], 'ProposalApplied'));

  test('is also done by activating the untouched draft, and by no other', () => {
    given(open, staged()).when(released(2)).thenReads(theProposal, { status: 'applied', previous: 1 });
    given(open, staged(), step(save, agent, 2, { ...second, baseVersion: 2 }))
      .when(released(2))
      .thenReads(theProposal, { status: 'staged' });
  });

  test('takes only the round that was read', () => {
    given(open, replied(second))
      .when(applied({ ...second, round: 1 }))
      .thenRefused('round-changed');
    given(open, replied(second))
      .when(applied({ ...second, round: 2 }))
      .thenReads(theProposal, { status: 'applied' });
  });

  test('checks the change again', () =>
    given(open, staged(), step(changePolicy, { requireTool: true }))
      .when(applied())
      .thenRefused('invalid-configuration'));

  test('or staging is refused once production has moved, until a reply starts from there', () => {
    for (const late of [staged(), applied()]) given(open, changed()).when(late).thenRefused('source-changed');
    given(open, changed(), replied(second))
      .when(applied(second))
      .thenReads(theProposal, { status: 'applied', previous: 2 });
  });

  test('where review is required stages the change, and activates it once it is approved', () => {
    const reviewed = [reviewRequired, open];
    given(reviewed)
      .when(applied())
      .then(...saving);
    given(reviewed, applied()).when(applied()).thenRefused('review-required');
    given(reviewed, applied(), approved(2)).when(applied()).then('RevisionActivated', 'ProposalApplied');
  });

  test('makes an author of whoever wrote a message', () =>
    given(reviewRequired, open, by('ops-1', replied(second)), applied(second))
      .when(approved(2))
      .thenRefused('self-approval'));
});

describe('restoring', () => {
  test('rolls back to the revision that the proposal replaced, once', () =>
    given(open, applied())
      .when(restored, restored)
      .then(['RevisionRolledBack', { revision: 1 }], 'ProposalRestored'));

  test('is refused once another revision is active', () =>
    given(open, applied(), changed()).when(restored).thenRefused('active-changed'));

  test('is only for a proposal that was applied', () =>
    given(open, staged()).when(restored).thenRefused('proposal-status'));
});
