import { describe, test } from '@jest/globals';
import type { StateReader } from '../kernel/state.js';
import { after, asking, given, SECOND, step, type Step, withId } from '../testing/given.js';
import { changed, promoted, rolledBack } from '../testing/release-steps.js';
import { aCase, aQueue, claimed, queue } from '../testing/run-steps.js';
import { agent, anAgent, paused, resumed } from '../testing/steps.js';
import { acceptedSecrets, findTrigger } from './trigger-state.js';
import { changeTrigger, createTrigger, deliver, removeTrigger, rotateSecret } from './triggers.js';

const theTrigger = (state: StateReader) => findTrigger(state, { agent, trigger: 'trigger-1' });
const triggered = (wanted: Parameters<typeof createTrigger>[2], id = 'trigger-1') =>
  withId(id, step(createTrigger, agent, wanted));
const rewired =
  (wanted: Parameters<typeof changeTrigger>[2], read?: number): Step =>
  (context) =>
    changeTrigger(context, theTrigger(context.state), wanted, read);
const removed =
  (read?: number): Step =>
  ({ state }) =>
    removeTrigger(theTrigger(state), read);

describe('a case trigger', () => {
  const consuming = [aQueue(), aQueue('disputes'), anAgent({ queues: [queue] }), promoted(), aCase()];
  const taking = [consuming, triggered({ kind: 'case', queue })];
  const orphaned = [taking, changed({ queues: [] })];

  test('is on a queue that the active revision consumes', () => {
    given(consuming)
      .when(triggered({ kind: 'case', queue: 'disputes' }))
      .thenRefused('queue-not-consumed');
    given(taking)
      .when(rewired({ queue: 'disputes', enabled: false }))
      .thenRefused('queue-not-consumed');
  });

  test('is the only one of its agent, until it is removed', () => {
    const another = triggered({ kind: 'case', queue }, 'trigger-2');
    given(taking).when(another).thenRefused('case-trigger-exists');
    given(taking)
      .when(removed(), claimed(), another, claimed())
      .then('TriggerRemoved', 'TriggerCreated', 'RunRequested', 'RunStarted');
  });

  test('moves to another queue, and leaves the cases of the first', () =>
    given(taking, changed({ queues: [queue, 'disputes'] }))
      .when(rewired({ queue: 'disputes' }), claimed())
      .then('TriggerChanged'));

  test('that an activation disabled is enabled only by a member, once its queue is consumed again', () => {
    given(orphaned)
      .when(rewired({ enabled: true }))
      .thenRefused('queue-not-consumed');
    given(orphaned, rolledBack())
      .when(claimed(), rewired({ enabled: true }), claimed())
      .then('TriggerEnabled', 'RunRequested', 'RunStarted');
  });

  test('that was read before that activation is stale', () => {
    for (const change of [rewired({ enabled: true }, 1), removed(1)])
      given(orphaned, rolledBack()).when(change).thenRefused('stale-version');
  });
});

test.each([
  { kind: 'case' },
  { kind: 'case', queue, scheme: 'github' },
  { kind: 'webhook', queue },
  { kind: 'webhook', secret: { text: 'not base64!', encryptFor: String } },
] as const)('a trigger cannot be %j', (wanted) =>
  given(aQueue(), anAgent({ queues: [queue] }))
    .when(triggered(wanted))
    .thenRefused('invalid'),
);

describe('a delivery', () => {
  const hooked = [anAgent(), triggered({ kind: 'webhook' })];
  const off = rewired({ enabled: false });
  const delivered = (id: string, more = {}) =>
    withId(`run-of-${id}`, step(deliver, { trigger: 'trigger-1', id, hash: id, input: 7, ...more }));

  test('makes one run, on the revision that is active when it starts', () =>
    given(hooked, changed())
      .when(delivered('a'), delivered('a'), claimed(), claimed())
      .then(
        'DeliveryAccepted',
        ['RunRequested', { source: 'webhook', trigger: 'trigger-1' }],
        ['RunStarted', { revision: 2 }],
      ));

  test("that is a repeat gets the first one's run, even once the webhook is off", () =>
    given(hooked, delivered('a'), off)
      .when(delivered('b', { hash: 'a' }))
      .thenAnswers('run-of-a'));

  test('that is new is refused while the webhook is off', () =>
    given(hooked, off).when(delivered('a')).thenRefused('trigger-disabled'));

  test('is new to each webhook', () =>
    given(hooked, delivered('a'), triggered({ kind: 'webhook' }, 'trigger-2'))
      .when(delivered('b', { hash: 'a', trigger: 'trigger-2' }))
      .then('DeliveryAccepted', 'RunRequested'));

  test('whose id is not signed makes no second run under a new id, nor does its retry', () =>
    given(hooked, delivered('a', { signed: 'first' }))
      .when(
        delivered('b', { signed: 'first' }),
        delivered('a', { signed: 'retry' }),
        delivered('c', { signed: 'retry' }),
      )
      .then(['DeliveryAccepted', { run: 'run-of-a', repeat: true }]));

  test('to a paused agent waits for the resume', () =>
    given(hooked, paused)
      .when(delivered('a'), claimed(), resumed, claimed())
      .then('DeliveryAccepted', 'RunRequested', 'AgentResumed', 'RunStarted'));
});

describe('a rotation', () => {
  const rotated =
    (grace?: number): Step =>
    (context) =>
      rotateSecret(context, theTrigger(context.state), undefined, grace);
  const secretsCounted = asking(({ state, now }) => acceptedSecrets(state, 'trigger-1', now).length);
  const hooked = [anAgent(), triggered({ kind: 'webhook' })];

  test('ends the old secret at once, or after its grace', () => {
    given(hooked, rotated()).when(secretsCounted).thenAnswers(1);
    given(hooked, rotated(60), after(59 * SECOND))
      .when(secretsCounted)
      .thenAnswers(2);
    given(hooked, rotated(60), after(60 * SECOND))
      .when(secretsCounted)
      .thenAnswers(1);
  });

  test('needs the secret of a sender that makes its own', () =>
    given(anAgent(), triggered({ kind: 'webhook', scheme: 'stripe' }))
      .when(rotated())
      .thenRefused('invalid', 'The sender makes'));
});
