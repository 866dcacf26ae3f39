import { describe, expect, test } from '@jest/globals';
import { after, asking, given, HOUR, START, step, withId } from '../testing/given.js';
import { agent, aMember, anAgent, settings } from '../testing/steps.js';
import { assistantOf } from './assistants.js';
import { authenticate, requirePermission } from './caller.js';
import { changeMember, issueToken, removeMember, revokeToken } from './decisions.js';
import type { Permission } from './roles.js';

const signedIn = (hash: string) => asking(({ state, now }) => authenticate(state, hash, now));
const aToken = (member: string, more = {}) => withId('second', step(issueToken, member, { hash: 'second', ...more }));
const inAnHour = new Date(START + HOUR).toISOString();

describe('a member', () => {
  test('joins with a token', () =>
    given()
      .when(aMember('ann', 'editor'))
      .then(['MemberAdded', { member: 'ann', role: 'editor' }], ['TokenIssued', { member: 'ann' }]));

  test('never gets the name of one who was removed', () =>
    given(aMember('ann', 'editor'), step(removeMember, 'ann')).when(aMember('Ann', 'admin')).thenRefused('name-taken'));

  test('keeps what a change does not name', () =>
    given(aMember('ann', 'editor', ['a']))
      .when(step(changeMember, 'ann', { role: 'operator' }), step(changeMember, 'ann', { agents: ['a'] }))
      .then(['MemberChanged', { role: 'operator', agents: ['a'] }]));

  test('is not changed by somebody who read an earlier role or scope', () => {
    const ann = aMember('ann', 'editor', ['a']);
    const promoted = (read: object) => step(changeMember, 'ann', { role: 'admin', ...read });
    given(ann)
      .when(promoted({ ifRole: 'operator' }))
      .thenRefused('stale-version');
    given(ann)
      .when(promoted({ ifAgents: null }))
      .thenRefused('stale-version');
    given(ann)
      .when(promoted({ ifRole: 'editor', ifAgents: ['a'] }))
      .then('MemberChanged');
  });

  test('has a new role at once, under the token that they hold', () =>
    given(aMember('ann', 'editor'), step(changeMember, 'ann', { role: 'worker' }))
      .when(signedIn('ann'))
      .thenAnswers({ name: 'ann', role: 'worker' }));
});

describe('a token', () => {
  const ann = aMember('ann', 'editor', ['a', 'b']);

  test('works until the moment that it expires', () => {
    const expiring = [ann, aToken('ann', { expiresAt: inAnHour })];
    given(expiring, after(HOUR - 1))
      .when(signedIn('second'))
      .thenAnswers({ name: 'ann' });
    given(expiring, after(HOUR)).when(signedIn('second')).thenRefused('unauthenticated', 'expired');
  });

  test('is not issued for a time that has passed', () =>
    given(ann, after(HOUR))
      .when(aToken('ann', { expiresAt: inAnHour }))
      .thenRefused('invalid', 'expiresAt'));

  test("ends when it is revoked, and leaves its member's others working", () => {
    const revoked = [ann, aToken('ann'), step(revokeToken, 'ann', 'second')];
    given(revoked).when(signedIn('second')).thenRefused('unauthenticated', 'revoked');
    given(revoked)
      .when(signedIn('ann'), step(revokeToken, 'ann', 'second'))
      .then();
  });

  test('ends with its member', () =>
    given(ann, step(removeMember, 'ann')).when(signedIn('ann')).thenRefused('unauthenticated', 'revoked'));

  test("reaches only the agents in both its own scope and its member's", () => {
    const narrow = [ann, aToken('ann', { agents: ['b', 'c'] })];
    given(narrow)
      .when(signedIn('second'))
      .thenAnswers({ agents: ['b'] });
    given(narrow, step(changeMember, 'ann', { agents: ['a'] }))
      .when(signedIn('second'))
      .thenAnswers({ agents: [] });
  });
});

describe('the last admin', () => {
  test.each([
    ['removed', step(removeMember, 'admin')],
    ['demoted', step(changeMember, 'admin', { role: 'operator' })],
    ['scoped', step(changeMember, 'admin', { agents: ['a'] })],
    ['left without a token', step(revokeToken, 'admin', 'id-1')],
  ])('cannot be %s until there is another', (_, change) => {
    given().when(change).thenRefused('last-admin');
    given(aMember('ann', 'admin'))
      .when(change)
      .thenExpect((_, events) => expect(events).toHaveLength(1));
  });

  test('is not replaced by a scoped one', () =>
    given(aMember('ann', 'admin', ['a']))
      .when(step(removeMember, 'admin'))
      .thenRefused('last-admin'));

  test.each([{ agents: ['a'] }, { expiresAt: inAnHour }])('is not kept by a token with %j', (token) =>
    given(aToken('admin', token), after(HOUR))
      .when(step(revokeToken, 'admin', 'id-1'))
      .thenRefused('last-admin'),
  );
});

describe('a permission', () => {
  const needing = (permission: Permission) =>
    asking(({ state, now }) => requirePermission(authenticate(state, 'ann', now), permission));

  test('is refused with the roles that have it', () => {
    given(aMember('ann', 'editor')).when(needing('operate')).thenRefused('forbidden', 'operator or admin');
    given(aMember('ann', 'operator')).when(needing('operate')).then();
  });

  test('over the whole workspace is never held by a scoped token, whatever its role', () => {
    given(aMember('ann', 'admin', ['a']))
      .when(needing('administer'))
      .thenRefused('forbidden', 'scoped');
    given(aMember('ann', 'admin', ['a']))
      .when(needing('operate'))
      .then();
  });
});

describe("a member's assistant", () => {
  const opened = [anAgent(), anAgent({}, 'payroll'), settings({ assistantAccess: true })];
  const assisting = asking(({ state, now }) => assistantOf(state, authenticate(state, 'ann', now)));

  test('reaches only the agents that are open to assistants', () => {
    given(opened, aMember('ann', 'admin'))
      .when(assisting)
      .thenAnswers({ agents: [agent], via: 'assistant' });
    given(opened, aMember('ann', 'admin'), settings({ assistantAccess: false }))
      .when(assisting)
      .thenAnswers({ agents: [] });
  });

  test('reaches no further than its member', () =>
    given(opened, aMember('ann', 'admin', ['payroll']))
      .when(assisting)
      .thenAnswers({ agents: [] }));
});
