import { describe, expect, test } from '@jest/globals';
import { changeMember, removeMember } from '../access/decisions.js';
import type { Context } from '../kernel/decision.js';
import type { NewEvent } from '../kernel/event.js';
import type { StateReader } from '../kernel/state.js';
import { dueTimers } from '../kernel/timers.js';
import { setRecipients } from '../notices/decisions.js';
import { alertPolicy, recordAttempt } from '../notices/delivery.js';
import { NoticeType } from '../notices/events.js';
import { alertOutbox } from '../notices/lanes.js';
import { alerts } from '../notices/state.js';
import { claimAttempt } from '../outbox/decisions.js';
import { completeRollout } from '../releases/rollouts.js';
import { createStagingCopy, deploy } from '../releases/staging.js';
import { recordReport } from '../runs/reports.js';
import { after, by, given, MINUTE, SECOND, step, type Step, withId } from '../testing/given.js';
import { approved, changed, promoted, reviewRequired, rolledBack } from '../testing/release-steps.js';
import { times } from '../testing/rollout-steps.js';
import { failed, finished, run, started, takingCases, aQueue, tested } from '../testing/run-steps.js';
import { agent, aMember, anAgent, drafted, NOTE } from '../testing/steps.js';
import { aConnector, called } from '../testing/tool-steps.js';
import { requestTestNotice, subscribe, unsubscribe } from './decisions.js';

const as = (context: Context, agents?: string[]) => ({ ...context, caller: { agents } });
const subscribed = ({ notices = NoticeType.options, agents, scope, endpoint = 'desk', id = 'sub' } = {}) =>
  withId(id, (context) => subscribe(as(context, scope), { notices, agents }, { endpoint }));
const removed =
  (scope?: string[]): Step =>
  (context) =>
    unsubscribe(as(context, scope), 'sub');
const owed = (state: StateReader) => state.scan(alerts, [], 100).sort((left, right) => left.position - right.position);
const told = (state: StateReader) => owed(state).map(({ notice }) => notice);
const aFailure =
  (name = agent): Step =>
  (context) =>
    recordReport(as(context), {
      ...{ id: context.newId(), agent: name, revision: 1, outcome: 'failed' },
      ...{ startedAt: context.time, endedAt: context.time },
    });

describe('what is a notice', () => {
  const rollingOut = [anAgent(), changed({}, { rollout: true })];
  const calling = (gates: string[]) => [aConnector(), anAgent({ tools: ['crm.refund'], gates }), promoted(), started()];
  const guardEnded = (ending): NewEvent => ({ type: 'GuardEnded', data: { agent, revision: 2, ending } });
  const guarded = [anAgent(), changed({}, { guard: true })];
  const callEnded = (outcome): Step =>
    function* (context) {
      yield* called('crm.refund', { id: 'call' })(context);
      yield { type: 'ToolCallFinished', data: { run, agent, call: 'call', outcome, unheard: false } };
    };
  const stagedChange = [anAgent(), step(createStagingCopy, agent, 'copy'), reviewRequired, changed({}, {}, 'copy')];

  test.each<[string, Step, Step, string[]]>([
    ['the past', [anAgent(), changed(), aFailure()], [], []],
    ['an activation', anAgent(), changed(), ['revision.activated']],
    ['a rollback', [anAgent(), changed()], rolledBack(), ['revision.rolled-back']],
    ['a stopped rollout', rollingOut, rolledBack(), ['rollout.stopped']],
    ['a completed one', rollingOut, step(completeRollout, agent, {}), ['rollout.completed', 'revision.activated']],
    ['a refused rollback', guarded, guardEnded('rollback-refused'), ['guard.refused']],
    ['a guard that completes', guarded, guardEnded('completed'), []],
    ['a save under review', [anAgent(), reviewRequired], drafted(), ['review.requested']],
    ['a save without', anAgent(), drafted(), []],
    ['a new agent under review', reviewRequired, anAgent(), ['revision.activated']],
    [
      'an approved deploy',
      [stagedChange, approved(2, 'copy')],
      step(deploy, 'copy', { note: NOTE }),
      ['revision.activated'],
    ],
    ['a gated call', calling(['crm.refund']), called('crm.refund'), ['approval.waiting']],
    ['an unknown write', calling([]), callEnded('unknown'), ['write.unknown']],
    ['a known one', calling([]), callEnded('succeeded'), []],
    ['a lost queue', [aQueue(), takingCases()], changed(), ['revision.activated', 'trigger.disabled']],
    ['a failed run', [anAgent(), started()], failed(), ['run.failed']],
    ['a reported one', anAgent(), aFailure(), ['run.failed']],
    ['a completed run', [anAgent(), started()], finished(), []],
    ['a failed test or trial run', [anAgent(), tested(1, { claim: true })], failed(), []],
  ])('%s', (_, history, event, notices) => given(history, subscribed()).when(event).thenReads(told, notices));

  test('only what was asked for is owed', () =>
    given(anAgent(), anAgent({}, 'other'), subscribed({ notices: ['run.failed'], agents: [agent] }))
      .when(changed(), aFailure('other'), aFailure())
      .thenReads(owed, [{ notice: 'run.failed', agent }]));

  test('the same subscription is made once', () =>
    given()
      .when(subscribed(), subscribed({ id: 'again' }))
      .then('SubscriptionCreated'));
});

/** Whatever is due gets its attempt. */
const claimed: Step = function* (context) {
  const policy = alertPolicy((endpoint) => endpoint === 'slack');
  for (const { id } of context.state.scan(dueTimers, [alertOutbox.name], 100)) yield* claimAttempt(context, policy, id);
};
const delivered: Step = function* (context) {
  yield* claimed(context);
  for (const { id, attempts } of owed(context.state)) if (attempts > 0) yield* recordAttempt(context, id);
};

describe('scope', () => {
  const two = [anAgent(), anAgent({}, 'other'), aMember('ann', 'operator')];
  const bothFail = [aFailure(), aFailure('other')];

  test("a scoped token's subscription covers only that scope", () => {
    given(two, subscribed({ scope: [agent] }))
      .when(bothFail)
      .thenReads(owed, [{ agent }]);
    given(two)
      .when(subscribed({ scope: [agent], agents: ['other'] }))
      .thenRefused('not-found');
  });

  test('it cannot remove a wider one', () =>
    given(two, subscribed())
      .when(removed([agent]))
      .thenRefused('not-found'));

  test.each([
    ['narrowed', step(changeMember, 'ann', { agents: [agent] }), [{ agent }]],
    ['demoted', step(changeMember, 'ann', { role: 'editor' }), []],
    ['removed', step(removeMember, 'ann'), []],
  ])('a subscription follows a maker who is %s', (_, change, left) =>
    given(two, by('ann', subscribed()), change).when(bothFail).thenReads(owed, left),
  );

  test.each([step(removeMember, 'ann'), removed()])('what is still owed is called off', (change) =>
    given(two, by('ann', subscribed()), aFailure(), change)
      .when(claimed, claimed)
      .then(['AlertAbandoned', { reason: 'switched-off' }]),
  );
});

describe('a flood', () => {
  const inSlack = [anAgent(), subscribed({ endpoint: 'slack' })];
  const others = (count: number) => Array(count).fill(expect.any(String));

  test('is one message in Slack, and the same one when it is tried again', () =>
    given(inSlack, times(5, aFailure()))
      .when(claimed, claimed, after(MINUTE), claimed)
      .thenExpect(({ state }, events) => {
        expect(events.map(({ data }) => data.others?.length)).toEqual([4, undefined]);
        expect(owed(state).map(({ attempts }) => attempts)).toEqual([2, 2, 2, 2, 2]);
      }));

  test('that trickles waits longer each time, and holds up no other notice', () =>
    given(inSlack, aFailure(), delivered, aFailure(), aFailure(), changed())
      .when(delivered, after(10 * SECOND), delivered, aFailure(), after(29 * SECOND), delivered)
      .then(
        ['AlertAttempted', { quietSeconds: 10 }],
        'AlertSent',
        ['AlertAttempted', { others: others(1), quietSeconds: 30 }],
        'AlertSent',
        'RunReported',
      ));

  test("is gathered for an agent's own mail too, and each run's alert is then sent", () =>
    given(anAgent(), step(setRecipients, agent, { email: { hash: 'h', address: 'ops@example.com' } }))
      .when(times(3, aFailure()), delivered)
      .thenReads(owed, Array(3).fill({ status: 'sent', attempts: 1 })));

  test('reaches a program notice by notice, taking turns with the others', () =>
    given(anAgent(), subscribed(), times(50, aFailure()), changed())
      .when(claimed)
      .thenReads(
        (state) => owed(state).flatMap(({ notice, attempts }) => (attempts ? notice : [])),
        ['run.failed', 'revision.activated'],
      ));
});

test('a test notice is tried once', () =>
  given(
    subscribed(),
    withId('test', (context) => requestTestNotice(as(context), 'sub')),
  )
    .when(claimed, step(recordAttempt, 'test', { cause: 'unreachable' }), after(MINUTE), claimed)
    .then('AlertAttempted', 'AlertAttemptFailed', 'AlertAbandoned'));
