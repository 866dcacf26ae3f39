import { describe, test } from '@jest/globals';
import { after, given, HOUR, SECOND, step, type Step } from '../testing/given.js';
import { promoted } from '../testing/release-steps.js';
import {
  aCase,
  aQueue,
  claimed,
  failed,
  finished,
  interrupted,
  leaseLapsed,
  queue,
  reopened,
  started,
  stopped,
  takingCases,
  theCase,
} from '../testing/run-steps.js';
import { anAgent, backInDryRun, resumed } from '../testing/steps.js';
import { aConnector, called } from '../testing/tool-steps.js';
import { endPostponement, reopen } from './decisions.js';
import { findQueue } from './state.js';

const waiting = [
  aConnector(),
  aQueue(),
  aQueue('disputes'),
  takingCases({ tools: ['crm.find', 'crm.refund'] }),
  promoted(),
  aCase(),
];
const running = [waiting, claimed()];

describe('a queue', () => {
  test('takes a name that no other has, in any case', () =>
    given(aQueue()).when(aQueue('INVOICES')).thenRefused('name-taken'));

  test('must exist before it gets a case', () => given().when(aCase()).thenRefused('not-found'));

  test('counts its cases by status', () =>
    given(running, finished(), aCase('case-2'), aCase('case-3'))
      .when(claimed({}, 'run-2'))
      .thenReads((state) => findQueue(state, queue).cases, { pending: 1, running: 1, completed: 1, failed: 0 }));
});

describe('when its run ends, a case', () => {
  test.each(['completed', 'failed'] as const)('has %s with it', (outcome) =>
    given(running)
      .when(finished({ outcome }))
      .then('RunFinished', ['CaseFinished', { case: 'case-1', outcome, revision: 1 }]),
  );

  test('of a lost worker fails, and is not tried again by itself', () =>
    given(running)
      .when(leaseLapsed, claimed({}, 'run-2'))
      .then('RunFinished', ['CaseFinished', { outcome: 'failed' }]));

  test('that was interrupted is held for a person, even after a resume', () =>
    given(running)
      .when(stopped, resumed, claimed({}, 'run-2'))
      .thenReads(theCase, { status: 'held', heldFor: 'interrupted' }));

  test('is held if a return to dry run simulated one of its writes', () =>
    given(running, backInDryRun, called('crm.refund'))
      .when(finished())
      .thenReads(theCase, { status: 'held', heldFor: 'write-simulated' }));

  test('is not held if its writes came before that return', () =>
    given(running, called('crm.refund'), backInDryRun).when(finished()).thenReads(theCase, { status: 'completed' }));

  test('is not held if the run began in dry run', () =>
    given(waiting, backInDryRun, claimed(), called('crm.refund'))
      .when(finished())
      .thenReads(theCase, { status: 'completed' }));

  test('can be handed to another queue', () =>
    given(running)
      .when(finished({ case: { handTo: 'disputes' } }), claimed({}, 'run-2'))
      .thenReads(theCase, { status: 'pending', queue: 'disputes' }));

  test.each(['disputs', queue])('cannot be handed to "%s"', (handTo) =>
    given(running)
      .when(finished({ case: { handTo } }))
      .thenRefused('invalid', 'handTo'),
  );

  test('is all that can be handed over or postponed', () =>
    given(anAgent(), started())
      .when(finished({ case: { postponeSeconds: 1 } }))
      .thenRefused('invalid', 'has no case'));
});

describe('a postponed case', () => {
  const postponed = [running, finished({ case: { postponeSeconds: 600 } })];
  const woken = step(endPostponement, 'case-1');

  test('is pending again at its time, and no sooner', () => {
    given(postponed, after(599 * SECOND))
      .when(woken, claimed({}, 'run-2'))
      .then();
    given(postponed, after(600 * SECOND))
      .when(woken, claimed({}, 'run-2'))
      .then('CaseReopened', 'RunRequested', 'RunStarted');
  });

  test('that a member has reopened sooner is not woken again', () =>
    given(postponed, reopened(), claimed({}, 'run-2'), finished({}, 'run-2'), after(HOUR)).when(woken).then());

  test('comes back though it wrote', () =>
    given(running, called('crm.refund'), finished({ case: { postponeSeconds: 1 } }), after(SECOND))
      .when(woken)
      .then('CaseReopened'));
});

describe('reopening a case', () => {
  const seenSoFar =
    (back = 0): Step =>
    ({ state }) =>
      reopen(state, theCase(state), theCase(state).settled! - back);

  test('makes it pending, once', () => given(running, interrupted()).when(reopened(), reopened()).then('CaseReopened'));

  test('keeps its age', () =>
    given(running, aCase('case-2'), failed(), reopened())
      .when(claimed({}, 'run-2'))
      .then(['RunRequested', { case: 'case-1' }], 'RunStarted'));

  test('is refused while it runs', () => given(running).when(reopened()).thenRefused('case-running'));

  test('that wrote for real needs those writes to have been seen', () => {
    const wrote = [running, called('crm.refund'), finished()];
    given(wrote).when(reopened()).thenRefused('writes-unseen');
    given(wrote).when(seenSoFar(1)).thenRefused('writes-unseen');
    given(wrote).when(seenSoFar()).then('CaseReopened');
  });

  test('that only read needs nothing', () =>
    given(running, called('crm.find'), finished()).when(reopened()).then('CaseReopened'));
});
