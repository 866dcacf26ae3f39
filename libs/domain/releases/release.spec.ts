import { describe, test } from '@jest/globals';
import { createQueue } from '../queues/decisions.js';
import { abandon } from '../revisions/drafts.js';
import { createTrigger } from '../scheduling/triggers.js';
import { given, type Step } from '../testing/given.js';
import {
  acknowledged,
  approved,
  changed,
  DESTRUCTIVE,
  erased,
  promoted,
  released,
  reviewRequired,
  rolledBack,
} from '../testing/release-steps.js';
import { agent, anAgent, drafted } from '../testing/steps.js';
import { aConnector } from '../testing/tool-steps.js';

describe('releasing a draft', () => {
  test('activates it in place of the active revision', () =>
    given(anAgent(), drafted())
      .when(released(2))
      .then(['RevisionActivated', { revision: 2, previous: 1, mode: 'dry-run' }]));

  test('a second time changes nothing', () => given(anAgent(), changed()).when(released(2)).then());

  test('is refused if it was abandoned', () =>
    given(anAgent(), drafted(), (context) => abandon(context, agent, 2))
      .when(released(2))
      .thenRefused('draft-abandoned'));

  test('is refused if it was erased', () =>
    given(anAgent(), drafted(), erased(2)).when(released(2)).thenRefused('content-erased'));

  test('needs an approval where review is required', () => {
    given(anAgent(), reviewRequired, drafted()).when(released(2)).thenRefused('review-required');
    given(anAgent(), reviewRequired, drafted(), approved(2)).when(released(2)).then('RevisionActivated');
  });

  test('needs an acknowledgment of a destructive tool that a live agent would gain', () => {
    const story = [aConnector(), anAgent(), drafted(DESTRUCTIVE)];
    given(story).when(released(2)).then('RevisionActivated');
    given(story, promoted()).when(released(2)).thenRefused('acknowledgment-required', DESTRUCTIVE);
    given(story, promoted(), acknowledged()).when(released(2)).then('RevisionActivated');
  });
});

describe('an outdated draft', () => {
  const outdated = [anAgent(), drafted(), changed()];

  test("is refused, since it would undo a colleague's change", () =>
    given(outdated).when(released(2)).thenRefused('draft-outdated', { activeRevision: 3 }));

  test('goes through if the release says what it replaces', () =>
    given(outdated)
      .when(released(2, { replaces: 3 }))
      .then(['RevisionActivated', { previous: 3 }]));

  test('does not go through if the release only says what it saw', () =>
    given(outdated)
      .when(released(2, { ifActive: 3 }))
      .thenRefused('draft-outdated'));

  test.each([
    [{ replaces: 1 }, 'active-changed'],
    [{ ifActive: 1 }, 'active-changed'],
    [{}, 'draft-outdated'],
    [{ replaces: 3 }, 'review-required'],
  ] as const)('that also lacks a review is refused, for %j, as %s', (wanted, code) =>
    given(outdated, reviewRequired).when(released(2, wanted)).thenRefused(code),
  );
});

describe('a promotion', () => {
  test('takes the active revision live, once', () =>
    given(anAgent())
      .when(promoted(), promoted())
      .then(['AgentPromoted', { revision: 1 }]));

  test('of a draft activates it first', () =>
    given(anAgent(), drafted())
      .when(released(2, { live: true }))
      .then('RevisionActivated', ['AgentPromoted', { revision: 2 }]));

  test('needs an approval even of a first revision', () => {
    given(anAgent(), reviewRequired).when(promoted()).thenRefused('review-required');
    given(anAgent(), reviewRequired, approved(1)).when(promoted()).then('AgentPromoted');
  });

  test('needs an acknowledgment of every destructive tool', () =>
    given(aConnector(), anAgent(DESTRUCTIVE)).when(promoted()).thenRefused('acknowledgment-required', DESTRUCTIVE));

  test('is refused where a restore left an erased revision active', () =>
    given(anAgent(), erased(1)).when(promoted()).thenRefused('content-erased'));
});

describe('a case trigger', () => {
  const consuming: Step[] = [
    (context) => createQueue(context, 'invoices'),
    anAgent({ queues: ['invoices'] }),
    (context) => createTrigger(context, agent, { kind: 'case', queue: 'invoices' }),
  ];

  test('is disabled by a release that does not consume its queue', () =>
    given(consuming, drafted())
      .when(released(2))
      .then('RevisionActivated', ['TriggerDisabled', { reason: 'queue-not-consumed', revision: 2 }]));

  test('stays off after a rollback', () =>
    given(consuming, changed())
      .when(rolledBack())
      .then(['RevisionRolledBack', { revision: 1 }]));
});
