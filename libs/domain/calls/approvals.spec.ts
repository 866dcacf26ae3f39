import { describe, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import type { StateReader } from '../kernel/state.js';
import { enforceLimits } from '../runs/reporting.js';
import { after, asking, type Expected, given, HOUR, SECOND, step, type Step, withId } from '../testing/given.js';
import { changed, promoted } from '../testing/release-steps.js';
import { finished, leaseLapsed, run, started, stopped, tested, theRun } from '../testing/run-steps.js';
import { anAgent, backInDryRun } from '../testing/steps.js';
import { aConnector, called } from '../testing/tool-steps.js';
import { approveCall, denyCall, findApproval } from './approvals.js';
import { handlingIfApproved } from './plan.js';

const config = { tools: ['crm.find', 'crm.refund'], gates: ['crm.refund'], limits: { seconds: 100 } };
const running = [aConnector(), anAgent(config), promoted(), started()];

const refund = called('crm.refund');
const theApproval = (state: StateReader) => findApproval(state, 'approval-1');
const asks = (tool = 'crm.refund') => withId('approval-1', called(tool));
const granted: Step = ({ state }) => approveCall(theApproval(state));
const denied: Step = (context) => denyCall(context, theApproval(context.state), 'Too large');
const made: Expected = ['ToolCalled', { handling: 'real', approval: 'approval-1' }];

const waiting = [running, asks()];

describe('a gated call', () => {
  test('asks for approval, and its run waits', () => {
    given(running)
      .when(refund)
      .then(['ApprovalRequested', { tool: 'crm.refund', revision: 1 }]);
    given(running).when(refund).thenReads(theRun, { status: 'awaiting-approval' });
  });

  test('that is sent again joins the same approval', () =>
    given(waiting).when(refund).thenAnswers({ next: 'wait', awaited: 'approval-1' }));

  test('that reads asks in dry run too, since it is real', () =>
    given(aConnector(), anAgent({ ...config, gates: ['crm.find'] }), started())
      .when(asks('crm.find'), granted, called('crm.find'))
      .then('ApprovalRequested', 'ApprovalGranted', made));

  test('is refused once its run has too many open approvals', () => {
    const many = Array.from({ length: LIMITS.openApprovals }, (_, order) =>
      called('crm.refund', { arguments: { order } }),
    );
    given(running, many)
      .when(refund)
      .then(['ToolCalled', { reason: 'too-many-approvals' }]);
  });
});

describe('an approval', () => {
  test('lets the call be made, on the pinned revision', () =>
    given(waiting, changed({ tools: [] }))
      .when(granted, granted, refund)
      .then('ApprovalGranted', made));

  test('is for those arguments only', () =>
    given(waiting, granted)
      .when(called('crm.refund', { arguments: { order: 8 } }))
      .then('ApprovalRequested'));

  test('is used once', () =>
    given(waiting, granted, refund)
      .when(called('crm.refund', { key: 'on-purpose' }))
      .then('ApprovalRequested'));

  test('is overtaken by a return to dry run, and the next call does not ask', () =>
    given(waiting, backInDryRun, granted)
      .when(refund, called('crm.refund', { arguments: { order: 8 } }))
      .then(
        ['ToolCalled', { handling: 'simulated', approval: 'approval-1' }],
        ['ToolCalled', { handling: 'simulated' }],
      ));

  test('that is denied refuses the call', () =>
    given(waiting)
      .when(denied, denied, refund)
      .then('ApprovalDenied', ['ToolCalled', { handling: 'refused', reason: 'denied' }]));

  test('cannot be decided the other way', () => {
    given(waiting, denied).when(granted).thenRefused('approval-decided');
    given(waiting, granted).when(denied).thenRefused('approval-decided');
  });

  test('that is unused is voided when its run ends', () => {
    given(waiting, granted)
      .when(leaseLapsed)
      .then('ApprovalVoided', ['RunFinished', { reason: 'worker-lost' }]);
    given(waiting, granted, refund).when(finished()).then('RunFinished');
    given(waiting, stopped).when(granted).thenRefused('approval-voided');
  });
});

describe('a wait for approval', () => {
  test('lets no lease lapse', () => given(waiting, after(HOUR)).when(leaseLapsed).then());

  test("uses up none of the run's seconds, which go on afterwards", () => {
    const late = [running, after(80 * SECOND), asks(), after(24 * HOUR), step(enforceLimits, run), granted];
    given(late, after(19 * SECOND))
      .when(step(enforceLimits, run))
      .thenReads(theRun, { status: 'running' });
    given(late, after(20 * SECOND))
      .when(step(enforceLimits, run))
      .thenReads(theRun, { reason: 'limit-seconds' });
  });
});

test('a supervised test in dry run reads freely, asks for each write, and makes it for real', () =>
  given(aConnector(), anAgent({ ...config, gates: [] }), tested(1, { writes: 'supervised', claim: true }))
    .when(called('crm.find'), asks(), granted, refund)
    .then(['ToolCalled', { handling: 'real' }], 'ApprovalRequested', 'ApprovalGranted', made));

test('a waiting call says what approving it would come to', () => {
  const handling = asking(({ state }) => ({ handling: handlingIfApproved(state, theApproval(state)) }));
  const supervised = [aConnector(), anAgent(config), tested(1, { writes: 'supervised', claim: true }), asks()];
  given(waiting).when(handling).thenAnswers({ handling: 'real' });
  given(supervised).when(handling).thenAnswers({ handling: 'real' });
  given(waiting, backInDryRun).when(handling).thenAnswers({ handling: 'simulated' });
  given(waiting, denied).when(handling).thenAnswers({ handling: null });
});
