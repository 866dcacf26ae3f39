import { describe, expect, test } from '@jest/globals';
import type { StateReader } from '../kernel/state.js';
import { fork } from '../revisions/drafts.js';
import { approve, awaitsReview } from '../revisions/review.js';
import { findRevision } from '../revisions/state.js';
import { after, asking, by, given, HOUR, signedInAs, step, type Step } from '../testing/given.js';
import { promoted } from '../testing/release-steps.js';
import { agent, anAgent, drafted } from '../testing/steps.js';
import { changePolicy } from '../workspace/decisions.js';
import { authenticate } from './caller.js';
import { addMember, changeMember, issueToken, removeMember } from './decisions.js';
import type { Role } from './roles.js';
import { bindMember, readmit, signIn, signOut } from './sign-in.js';

const ANN = 'person-ann';
const BOB = 'person-bob';
const issuer = 'issuer';

/** Their session has the name of their identity, unless another is given. */
const arrives = (identity: string, role?: Role, { name = 'Lee', session = identity } = {}) =>
  step(signIn, { issuer, identity, role, description: { name } }, session);
const bound = (member: string, identity: string, more = {}) => step(bindMember, { member, issuer, identity, ...more });
const added = (member: string) => step(addMember, { member, role: 'editor' }, { hash: member });
const asks = (secret: string) => asking(({ state, now }) => authenticate(state, secret, now));
const ann = arrives('ann', 'operator');

describe('a sign-in', () => {
  test('makes a bound member the first time', () =>
    given()
      .when(ann)
      .then(['MemberAdded', { member: ANN, role: 'operator' }], 'MemberBound', 'MemberDescribed', 'SignedIn'));

  test('then only begins a session', () => given(ann).when(ann).then('SignedIn'));

  test('takes the role and the name that the provider gives now, and keeps the scope', () =>
    given(ann, step(changeMember, ANN, { agents: [agent] }))
      .when(arrives('ann', 'editor', { name: 'Ann Ray' }))
      .then(['MemberChanged', { role: 'editor', agents: [agent] }], 'MemberDescribed', 'SignedIn'));

  test('never takes over a member by their name', () => {
    given(ann).when(arrives('bob', 'editor')).thenAnswers(BOB);
    given(added(ANN)).when(ann).thenAnswers(`${ANN}-2`);
  });

  test('without a role makes no member, and ends the sessions of one', () => {
    given().when(arrives('ann')).then();
    given(ann, arrives('ann')).when(asks('ann')).thenRefused('unauthenticated');
  });

  test('does not demote the last admin', () => given(bound('admin', 'ann')).when(ann).thenRefused('last-admin'));

  test('is refused after a removal, until an admin readmits them with the scope that they had', () => {
    const removed = [ann, step(changeMember, ANN, { agents: [agent] }), step(removeMember, ANN)];
    given(removed).when(ann).thenRefused('forbidden', 'readmit');
    given(removed, step(readmit, ANN), arrives('ann', 'editor', { session: 'new' }))
      .when(asks('new'))
      .thenAnswers({ name: `${ANN}-2`, agents: [agent] });
    given(removed, step(readmit, ANN), ann, step(removeMember, `${ANN}-2`))
      .when(ann)
      .thenRefused('forbidden');
    given(ann).when(step(readmit, ANN)).thenRefused('not-found');
  });
});

describe('a session', () => {
  test("says that its member signed in, which that member's token does not", () => {
    given(ann).when(asks('ann')).thenAnswers({ name: ANN, signedIn: true });
    given(ann, step(issueToken, ANN, { hash: 'token' }))
      .when(asks('token'))
      .thenExpect(({ outcome }) => expect(outcome).toEqual({ name: ANN, role: 'operator' }));
  });

  const restored: Step = function* ({ seal }) {
    yield { type: 'LogRestored', data: { journal: 'applied', contradicts: null }, seals: { note: seal({}) } };
  };
  test.each<[string, Step]>([
    ['after twelve hours', after(12 * HOUR)],
    ['on signing out', step(signOut, 'ann')],
    ['with its member', [step(removeMember, ANN), step(readmit, ANN)]],
    ['when its member is bound anew', bound(ANN, 'other', { issuer: 'other' })],
    ['with a restore', restored],
  ])('ends %s', (_, ending) => given(ann, ending).when(asks('ann')).thenRefused('unauthenticated'));

  test('outlasts the end of another', () =>
    given(ann, arrives('ann', 'operator', { session: 'phone' }), step(signOut, 'ann'))
      .when(asks('phone'))
      .thenAnswers({ name: ANN }));
});

describe('binding a member', () => {
  const ops = [added('ops'), bound('ops', 'ann')];

  test('lets the person sign in as that member', () => given(ops).when(ann).thenAnswers('ops'));

  test('lets them in without a group only with a fallback role', () => {
    given(ops).when(arrives('ann')).then();
    given(ops, bound('ops', 'ann', { fallbackRole: 'auditor' }), arrives('ann'))
      .when(asks('ann'))
      .thenAnswers({ role: 'auditor' });
  });

  test('is one to one', () => {
    given(ops).when(bound('ops', 'ann')).then();
    given(ops, added('other')).when(bound('other', 'ann')).thenRefused('already-bound');
    given(ops, ann).when(bound('ops', 'bob')).thenRefused('already-bound');
  });

  test('can be put right before anybody has signed in', () =>
    given(ops, bound('ops', 'bob')).when(ann).thenAnswers(ANN));
});

describe('under requireSignedInReview', () => {
  const required = step(changePolicy, { requireSignedInReview: true });
  const approval: Step = (context) => approve(context, agent, 2, findRevision(context.state, agent, 2).hash);
  const isAwaited = (state: StateReader) => awaitsReview(state, findRevision(state, agent, 2));
  const people = [ann, arrives('bob', 'operator'), anAgent()];
  const annsDraft = [people, by(ANN, drafted())];

  test('review is required', () => given(people, required).when(promoted()).thenRefused('review-required'));

  test('another person approves, signed in', () => {
    given(annsDraft, required).when(signedInAs(BOB, approval)).thenReads(isAwaited, false);
    given(annsDraft, required).when(by(BOB, approval)).thenRefused('sign-in-required', 'you hold a token');
    given(annsDraft, required).when(signedInAs(ANN, approval)).thenRefused('self-approval');
  });

  test('every author is bound', () => {
    given(people, drafted(), required).when(signedInAs(BOB, approval)).thenRefused('sign-in-required', 'admin saved');
    given(people, by(ANN, step(fork, agent)), required)
      .when(signedInAs(BOB, approval))
      .then('RevisionApproved');
  });

  test('an author who comes back as another member is still the author', () =>
    given(annsDraft, required, step(removeMember, ANN), step(readmit, ANN), ann)
      .when(signedInAs(`${ANN}-2`, approval))
      .thenRefused('self-approval'));

  test('an earlier approval by token must be given again', () => {
    const earlier = [annsDraft, by(BOB, approval), required];
    given(earlier).when().thenReads(isAwaited, true);
    given(earlier).when(signedInAs(BOB, approval)).thenReads(isAwaited, false);
  });
});
