import { test } from '@jest/globals';
import type { Caller } from '../access/caller.js';
import { removeMember } from '../access/decisions.js';
import { asking, given, step } from '../testing/given.js';
import { agent, aMember, anAgent } from '../testing/steps.js';
import { aConnector, aCredential, CRM } from '../testing/tool-steps.js';
import { credentialOf, removeCredential, requireSelfOrAdmin, setRunAs } from './credentials.js';

const ann = aMember('ann', 'editor');
const personal = [aConnector(CRM, true), ann];
const removed = step(removeCredential, 'ann', 'crm');

test('a credential is set for a connector that takes them, and removed once', () =>
  given(personal)
    .when(aCredential('ann'), removed, removed)
    .then(['CredentialSet', { member: 'ann', connector: 'crm' }], 'CredentialRemoved'));

test('a connector that takes none refuses it', () =>
  given(aConnector(), ann).when(aCredential('ann')).thenRefused('invalid', 'memberCredential'));

test('its member and its connector must exist', () => {
  given(personal).when(aCredential('bob')).thenRefused('not-found', 'member');
  given(ann).when(aCredential('ann')).thenRefused('not-found', 'connector');
});

test("a removed member's credentials go with them", () =>
  given(personal, aCredential('ann'))
    .when(step(removeMember, 'ann'))
    .thenReads((state) => credentialOf(state, 'ann', 'crm'), undefined));

test('only that member or an unscoped admin acts for a member', () => {
  const actingForAnn = (caller: Caller) => asking(() => requireSelfOrAdmin(caller, 'ann', 'set it'));
  given()
    .when(actingForAnn({ name: 'ann', role: 'editor' }), actingForAnn({ name: 'bob', role: 'admin' }))
    .then();
  given()
    .when(actingForAnn({ name: 'bob', role: 'operator' }))
    .thenRefused('forbidden');
  given()
    .when(actingForAnn({ name: 'bob', role: 'admin', agents: [agent] }))
    .thenRefused('forbidden');
});

test('an agent runs as a member who exists, or as its owner again', () => {
  const runningAs = (member: string | null) => step(setRunAs, agent, member);
  given(anAgent(), ann)
    .when(runningAs('ann'), runningAs('ann'), runningAs(null), runningAs(null))
    .then(['RunAsChanged', { member: 'ann' }], ['RunAsChanged', { member: null }]);
  given(anAgent()).when(runningAs('bob')).thenRefused('not-found');
});
