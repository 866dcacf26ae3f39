import { describe, expect, test } from '@jest/globals';
import { evaluate, JUDGING, recordJudgments, retryJudging } from '../evaluations/decisions.js';
import { DERIVING, failDerivation, requestCriteria } from '../evaluations/derivation.js';
import { criteriaOf, evaluations } from '../evaluations/state.js';
import type { Context } from '../kernel/decision.js';
import { dueTimers } from '../kernel/timers.js';
import { setRecipients } from '../notices/decisions.js';
import { alertPolicy, recordAttempt } from '../notices/delivery.js';
import { discard, openProposal, retry } from '../proposals/conversation.js';
import { finishRound, REVISING } from '../proposals/revising.js';
import { findProposal, lastRound, proposals } from '../proposals/state.js';
import { interrupt } from '../runs/ending.js';
import { finish } from '../runs/reporting.js';
import { requestRun } from '../runs/starting.js';
import { findRun } from '../runs/state.js';
import { after, type Expected, given, START, type Step } from '../testing/given.js';
import { agent, anAgent, drafted } from '../testing/steps.js';
import { claimAttempt, type Failure, type RetryPolicy } from './decisions.js';

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const at = (milliseconds: number) => new Date(START + milliseconds).toISOString();
const times = (count: number, ...steps: Step[]) => Array<Step>(count).fill(steps);

/** A node's try at whatever has a timer in the outbox, due or not. */
const claimed = (policy: RetryPolicy): Step =>
  function* (context) {
    for (const { id } of context.state.scan(dueTimers, [policy.outbox.name], 10))
      yield* claimAttempt(context, policy, id);
  };

const ran = (outcome: 'completed' | 'failed'): Step =>
  function* (context) {
    yield* finish(context, findRun(context.state, yield* requestRun(context, agent, { claim: true })), { outcome });
  };

describe('where every claim counts, as for an alert', () => {
  const sendTo =
    (endpoint?: string): Step =>
    (context) =>
      setRecipients(context, agent, { endpoint });
  const raised = [anAgent(), sendTo('desk'), ran('failed')];
  const ALERTS = alertPolicy(() => false);
  const claim = claimed(ALERTS);
  const sent: Step = (context) => recordAttempt(context, context.state.scan(dueTimers, [ALERTS.outbox.name], 1)[0].id);

  test('the first attempt is due at once, and only one node gets it', () =>
    given(raised)
      .when(claim, claim, after(MINUTE - 1), claim)
      .then(['AlertAttempted', { retryAt: at(MINUTE) }]));

  test('a claim holds for the back-off, which doubles', () =>
    given(raised, claim)
      .when(after(MINUTE), claim, after(2 * MINUTE), claim)
      .then(['AlertAttempted', { retryAt: at(3 * MINUTE) }], ['AlertAttempted', { retryAt: at(7 * MINUTE) }]));

  test('the wait stops growing at an hour, and the work is given up after the last attempt', () =>
    given(raised, times(29, claim, after(HOUR)))
      .when(times(3, claim, after(HOUR)))
      .then(['AlertAttempted', { retryAt: at(30 * HOUR) }], ['AlertAbandoned', { reason: 'out-of-attempts' }]));

  test('what is done is not claimed again', () => given(raised, claim, sent).when(after(HOUR), claim).then());

  test('what is called off is given up when it is next due', () =>
    given(raised, claim, sendTo(undefined))
      .when(claim, after(MINUTE), claim, claim)
      .then(['AlertAbandoned', { reason: 'switched-off' }]));
});

describe('where only failures count, as for a judge', () => {
  const completed = [anAgent({ criteria: [{ text: 'Is polite', judge: 'local:small' }] }), ran('completed')];
  const claim = claimed(JUDGING.model);
  const theRun = ({ state }: Context) => state.scan(evaluations, [], 1)[0];
  const failed =
    (...causes: Partial<Failure>[]): Step =>
    (context) => {
      const failures = causes.map((cause) => ({
        criteria: [],
        failure: { reason: 'Busy', retryable: true, ...cause },
      }));
      return recordJudgments(context, theRun(context).run, 'model', failures);
    };
  const retryIn = (wait: number | null): Expected => ['JudgingFailed', { retryAt: wait === null ? null : at(wait) }];

  test('a claim keeps other nodes off for 30 seconds', () =>
    given(completed)
      .when(claim, after(30 * SECOND - 1), claim, after(1), claim)
      .then(['JudgingStarted', { until: at(30 * SECOND) }], ['JudgingStarted', { until: at(MINUTE) }]));

  test('claims that are lost use up no attempt', () =>
    given(completed, times(12, claim, after(MINUTE)))
      .when(claim, failed({}))
      .then('JudgingStarted', retryIn(12 * MINUTE + 2 * SECOND)));

  test('each wait is three times the last, up to an hour, and the tenth failure is the last', () =>
    given(completed)
      .when(times(11, failed({})), after(HOUR), claim)
      .then(...[2, 6, 18, 54, 162, 486, 1458, 3600, 3600].map((wait) => retryIn(wait * SECOND)), retryIn(null)));

  test.each([
    ['a longer wait that was asked for is kept', [{ retryAfterMs: MINUTE }], MINUTE],
    ['a shorter one is not', [{ retryAfterMs: 1 }], 2 * SECOND],
    ['a failure that will not pass is the last', [{ retryable: false }], null],
    ['unless another one may', [{ retryable: false }, {}], 2 * SECOND],
  ])('%s', (_, causes, wait) =>
    given(completed, claim)
      .when(failed(...causes))
      .then(retryIn(wait)),
  );

  test('work that is asked for again begins afresh', () =>
    given(completed, times(10, failed({})))
      .when((context) => retryJudging(context, theRun(context).run), claim, failed({}))
      .then('JudgingRetried', 'JudgingStarted', retryIn(2 * SECOND)));

  test('a failure is not recorded once somebody else has done the work', () =>
    given(completed, claim, (context) => {
      const [{ id: criterion }] = criteriaOf(context.state, theRun(context));
      return evaluate(context, theRun(context).run, [{ criterion, passed: true }]);
    })
      .when(failed({}), after(HOUR), claim)
      .then());

  test('derived criteria go by the same rules', () =>
    given(anAgent(), drafted(), (context) => requestCriteria(context, agent, 2, 'local:small'))
      .when(claimed(DERIVING), claimed(DERIVING), (context) =>
        failDerivation(context, { agent, revision: 2 }, { reason: 'Busy', retryable: true }),
      )
      .then(
        ['CriteriaDerivationStarted', { agent, revision: 2, until: at(30 * SECOND) }],
        ['CriteriaDerivationFailed', { retryAt: at(2 * SECOND) }],
      ));
});

describe('where a claim is a run, as for a round of the reviser', () => {
  const opened: Step[] = [
    anAgent(),
    (context) => openProposal(context, { agent }, 'Be brief.', { model: 'local:small' }),
  ];
  const theProposal = ({ state }: Context) => state.scan(proposals, [], 1)[0].id;
  const theRun = (context: Context) => lastRound(findProposal(context.state, theProposal(context))).runs.at(-1)!;
  const claim: Step = (context) => claimAttempt(context, REVISING, theProposal(context));
  const lost: Step = (context) => finishRound(context, theProposal(context), theRun(context), undefined);
  const CLAIM: Expected[] = [
    'RunRequested',
    ['RunStarted', { source: 'internal', leaseSeconds: 15 }],
    'ProposalRoundClaimed',
  ];

  const failsWith = (words: string, ...history: Step[]) =>
    given(opened, history)
      .when(claim, claim)
      .thenExpect(({ pieces }, events) => {
        expect(events).toMatchObject([{ type: 'ProposalRoundEnded', data: { outcome: 'failure' } }]);
        expect([...pieces.values()].at(-1)).toContain(words);
      });

  test('it holds while the run is open', () =>
    given(opened)
      .when(claim, after(HOUR), claim)
      .then(...CLAIM));

  test('the work is due again as soon as the run is lost', () =>
    given(opened, times(2, claim, lost))
      .when(claim)
      .then(...CLAIM));

  test('three lost runs fail the round', () => failsWith('kept stopping', times(3, claim, lost)));

  test('so does one that is interrupted', () =>
    failsWith('interrupted', claim, (context) => interrupt(context, theRun(context))));

  test('a new round has its own attempts', () =>
    given(opened, times(3, claim, lost), claim, (context) => retry(context, theProposal(context), undefined))
      .when(claim)
      .then(...CLAIM));

  test('a discarded proposal is owed nothing, though its run then ends', () =>
    given(opened, claim, (context) => discard(context, theProposal(context)))
      .when(claim)
      .then());
});
