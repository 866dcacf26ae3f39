import { describe, test } from '@jest/globals';
import { type Expected, given, step, type Step } from '../testing/given.js';
import { promoted } from '../testing/release-steps.js';
import { started } from '../testing/run-steps.js';
import { anAgent, backInDryRun } from '../testing/steps.js';
import { aConnector, called } from '../testing/tool-steps.js';
import { finishCall, loseCall, type NewCall, settleCall } from './decisions.js';
import { CallOutcome } from './events.js';
import { findCall } from './state.js';

const running = [aConnector(), anAgent({ tools: ['crm.find', 'crm.refund'] }), promoted(), started()];

const refund = (order: number, more: Partial<NewCall> = {}) => called('crm.refund', { arguments: { order }, ...more });
const ended = (id: string, outcome: CallOutcome = 'succeeded', unheard = false) =>
  step(finishCall, id, { outcome, unheard });
const refunded = (order: number, more: Partial<NewCall> = {}) => [
  refund(order, { id: `call-${order}`, ...more }),
  ended(`call-${order}`),
];
const settled =
  (outcome: 'succeeded' | 'failed'): Step =>
  (context) =>
    settleCall(context, findCall(context.state, 'call-1'), outcome);

const inFlight = [running, refund(1, { id: 'call-1' })];
const repeated: Expected = ['ToolCallRepeated', { call: 'call-1' }];
const made: Expected = ['ToolCalled', { handling: 'real' }];

describe('a write with no key', () => {
  test("repeats the run's latest write, whatever it has read since", () =>
    given(running, refunded(1), called('crm.find')).when(refund(1)).then(repeated));

  test('is new once the run has gone on to another write', () =>
    given(running, refunded(1), refunded(2)).when(refund(1)).then(made));

  test('repeats one that was in flight beside the latest', () =>
    given(inFlight, refunded(2), ended('call-1')).when(refund(1)).then(repeated));

  test('repeats one whose caller had gone, even after another write', () =>
    given(inFlight, ended('call-1', 'succeeded', true), refunded(2))
      .when(refund(1), refund(1))
      .then(repeated, repeated));

  test('waits for an identical one that is in flight', () =>
    given(inFlight).when(refund(1)).thenAnswers({ next: 'wait', awaited: 'call-1' }));

  test('may try again after a failure', () => given(inFlight, ended('call-1', 'failed')).when(refund(1)).then(made));

  test('is new in another run', () =>
    given(running, refunded(1), started('run-2'))
      .when(refund(1, { run: 'run-2' }))
      .then(made));

  test('follows the same rule in dry run', () =>
    given(running, backInDryRun)
      .when(refund(1, { id: 'call-1' }), refund(1))
      .then(['ToolCalled', { handling: 'simulated' }], repeated));
});

describe('a write with a key', () => {
  test('repeats the one with that key, however long ago', () =>
    given(running, refunded(1, { key: 'a' }), refunded(2))
      .when(refund(1, { key: 'a' }))
      .thenAnswers({ next: 'answer', call: 'call-1' }));

  test('is made again under another key', () =>
    given(running, refunded(1, { key: 'a' }))
      .when(refund(1, { key: 'b' }))
      .then(made));
});

describe('a write whose outcome is unknown', () => {
  const lost = [inFlight, step(loseCall, 'call-1')];

  test('is not sent again, even under a new key', () =>
    given(lost, refunded(2))
      .when(refund(1, { key: 'new' }))
      .thenAnswers({ next: 'answer', call: 'call-1' }));

  test('is sent again only if a person settles that it failed', () => {
    given(lost, settled('failed')).when(refund(1)).then(made);
    given(lost, settled('succeeded')).when(refund(1)).then(repeated);
  });

  test('is settled once', () => {
    given(lost).when(settled('failed'), settled('failed')).then('ToolCallSettled');
    given(lost, settled('failed')).when(settled('succeeded')).thenRefused('outcome-known');
  });

  test("still takes its maker's word, which nothing replaces", () =>
    given(lost)
      .when(ended('call-1'), step(loseCall, 'call-1'))
      .then(['ToolCallFinished', { outcome: 'succeeded' }]));
});

test('a read is never a repeat, and one that is lost has failed', () =>
  given(running, called('crm.find', { id: 'call-1' }))
    .when(step(loseCall, 'call-1'), called('crm.find'))
    .then(['ToolCallFinished', { outcome: 'failed' }], made));
