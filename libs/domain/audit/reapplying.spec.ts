import { describe, test } from '@jest/globals';
import { changeMember, removeMember, revokeToken } from '../access/decisions.js';
import type { Context } from '../kernel/decision.js';
import type { Event } from '../kernel/event.js';
import { findTrigger } from '../scheduling/trigger-state.js';
import { changeTrigger, createTrigger, rotateSecret } from '../scheduling/triggers.js';
import { given, step, type Step, withId } from '../testing/given.js';
import { promoted, reviewRequired } from '../testing/release-steps.js';
import { agent, aMember, anAgent, backInDryRun, settings } from '../testing/steps.js';
import { aConnector, aCredential, CRM } from '../testing/tool-steps.js';
import { setRunAs } from '../tools/credentials.js';
import { changePolicy } from '../workspace/decisions.js';
import { requestErasure } from './by-person.js';
import { JOURNALED, revokeAgain, stillOwed } from './reapplying.js';

/** A log is restored from `backup`, and has lost what happened `since`. */
function restoredFrom(backup: Step, ...since: Step[]) {
  let lost: Event[] = [];
  given(backup)
    .when(since)
    .thenExpect((_, events) => (lost = events.filter(({ type }) => type in JOURNALED)));
  const owed = stillOwed(lost.map((event) => ({ event, isLost: true })));
  return given(backup).when(owed.map((event) => step(revokeAgain, event, lost)));
}

const ann = aMember('ann', 'operator', ['a', 'b']);
const annBecomes = (changes: Parameters<typeof changeMember>[2]) => step(changeMember, 'ann', changes);
const webhook = withId('hook', step(createTrigger, agent, { kind: 'webhook' }));
const theWebhook = ({ state }: Context) => findTrigger(state, { agent, trigger: 'hook' });
const switched =
  (enabled: boolean): Step =>
  (context) =>
    changeTrigger(context, theWebhook(context), { enabled });

describe('a restore takes away again', () => {
  test('a revoked token and a removed member', () =>
    restoredFrom([ann, aMember('bob', 'editor')], step(revokeToken, 'ann', 'ann'), step(removeMember, 'bob')).then(
      'TokenRevoked',
      'MemberRemoved',
    ));

  test('even the token of the last admin that the backup knows', () =>
    restoredFrom([], aMember('ann', 'admin'), step(revokeToken, 'admin', 'id-1')).then('TokenRevoked'));

  test('the role and the agents that a member lost', () =>
    restoredFrom(ann, annBecomes({ role: 'editor', agents: ['b', 'c'] })).then([
      'MemberChanged',
      { role: 'editor', agents: ['b'] },
    ]));

  test('a credential that was replaced', () =>
    restoredFrom([aConnector(CRM, true), ann, aCredential('ann')], aCredential('ann')).then('CredentialRemoved'));

  test("a webhook's old secret, with no grace", () =>
    restoredFrom([anAgent(), webhook], (context) => rotateSecret(context, theWebhook(context), undefined, 3600)).then([
      'TriggerSecretRotated',
      { graceSeconds: 0 },
    ]));

  test('live mode, consent, and a lax policy', () =>
    restoredFrom(
      [anAgent(), promoted(), settings({ recordFixtures: true })],
      backInDryRun,
      settings({ recordFixtures: false }),
      settings({ concurrency: 2 }),
      reviewRequired,
    ).then(
      'AgentReturnedToDryRun',
      ['SettingsChanged', { settings: { recordFixtures: false } }],
      ['PolicyChanged', { requireReview: true }],
    ));

  test("a person's erasure, and the last word on a period or a hold", () =>
    restoredFrom(
      [anAgent(), step(changePolicy, { retainRunContentDays: 1 })],
      step(requestErasure, { label: 'user', hash: 'ann' }, [], 'She asked'),
      settings({ legalHold: true }),
      step(changePolicy, { retainRunContentDays: null }),
    ).then(
      ['ErasureRequested', { hash: 'ann' }],
      ['SettingsChanged', { settings: { legalHold: true } }],
      ['PolicyChanged', { retainRunContentDays: null }],
    ));

  test('a run-as member who was replaced by one that the backup lacks', () =>
    restoredFrom(
      [anAgent(), ann, step(setRunAs, agent, 'ann')],
      aMember('bob', 'operator'),
      step(setRunAs, agent, 'bob'),
    ).then(['RunAsChanged', { member: null }]));
});

describe('a restore', () => {
  test('grants nothing', () =>
    restoredFrom(
      [anAgent(), ann, reviewRequired],
      annBecomes({ role: 'admin', agents: null }),
      aMember('bob', 'admin'),
      step(changePolicy, { requireReview: false }),
      promoted(),
      settings({ assistantAccess: true }),
    ).then());

  test('goes by the last word on each thing', () => {
    restoredFrom([anAgent(), webhook], switched(false)).then('TriggerDisabled');
    restoredFrom([anAgent(), webhook], switched(false), switched(true)).then();
  });

  test('passes over an agent that the backup lacks', () =>
    restoredFrom([], anAgent(), promoted(), backInDryRun).then());
});
