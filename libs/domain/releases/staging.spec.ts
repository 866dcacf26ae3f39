import { describe, test } from '@jest/globals';
import { Configuration } from '#libs/configuration/schema';
import { type Expected, given, type Step } from '../testing/given.js';
import {
  acknowledged,
  approved,
  changed,
  DESTRUCTIVE,
  promoted,
  reviewRequired,
  rolledBack,
} from '../testing/release-steps.js';
import { agent, anAgent, NOTE } from '../testing/steps.js';
import { aConnector } from '../testing/tool-steps.js';
import type { Release } from './release.js';
import { createStagingCopy, deploy } from './staging.js';

const copy = 'trial';
const aCopy: Step[] = [anAgent(), (context) => createStagingCopy(context, agent, copy)];
const copyChanged = (config?: Partial<Configuration>) => changed(config, {}, copy);
const deployed =
  (wanted?: Partial<Release>, name = copy): Step =>
  (context) =>
    deploy(context, name, { note: NOTE, ...wanted });
const DEPLOYED: Expected[] = ['DraftForked', 'RevisionSaved', 'StagingCopyDeployed', ['RevisionActivated', { agent }]];

describe('a staging copy', () => {
  test('cannot be copied', () =>
    given(aCopy)
      .when((context) => createStagingCopy(context, copy, 'another'))
      .thenRefused('already-a-copy'));

  test('needs no review while it is in dry run, and only then', () => {
    given(aCopy, reviewRequired).when(copyChanged()).then('DraftForked', 'RevisionSaved', 'RevisionActivated');
    given(aCopy, promoted({}, copy), reviewRequired).when(copyChanged()).thenRefused('review-required');
  });
});

describe('a deploy', () => {
  test('releases each change of the copy once', () =>
    given(aCopy, copyChanged(), deployed(), copyChanged())
      .when(deployed(), deployed())
      .then(...DEPLOYED));

  test('takes a copy', () => given(aCopy).when(deployed({}, agent)).thenRefused('not-a-copy'));

  test('is refused once production has moved by other means, until it names what it replaces', () => {
    const story = [aCopy, copyChanged(), deployed(), rolledBack()];
    given(story).when(deployed()).thenRefused('draft-outdated', '"trial" builds on revision 2');
    given(story)
      .when(deployed({ replaces: 2 }))
      .thenRefused('active-changed');
    given(story)
      .when(deployed({ replaces: 1 }))
      .then(...DEPLOYED);
  });

  test("needs an approval of the copy's revision", () => {
    given(aCopy, reviewRequired, copyChanged()).when(deployed()).thenRefused('review-required');
    given(aCopy, reviewRequired, copyChanged(), approved(2, copy))
      .when(deployed())
      .then(...DEPLOYED);
  });

  test("needs production's own acknowledgment of a destructive tool that it gains", () => {
    const story = [aConnector(), aCopy, promoted(), copyChanged(DESTRUCTIVE), acknowledged(copy)];
    given(story).when(deployed()).thenRefused('acknowledgment-required', DESTRUCTIVE);
    given(story, acknowledged())
      .when(deployed())
      .then(...DEPLOYED);
  });

  test('arms its guard in production', () =>
    given(aCopy, copyChanged())
      .when(deployed({ guard: true }))
      .then(...DEPLOYED, ['GuardArmed', { agent, revision: 2, against: 1 }]));
});
