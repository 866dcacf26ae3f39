import { describe, expect, test } from '@jest/globals';
import { recordJudgments } from '../evaluations/decisions.js';
import { after, digest, given, HOUR, step, type Step } from '../testing/given.js';
import { claimed, failed, finished, interrupted, leaseLapsed, requested } from '../testing/run-steps.js';
import { anAgent, candidate, drafted } from '../testing/steps.js';
import {
  aDraft,
  advanced,
  type Behaviour,
  breaks,
  cancelled,
  CITES,
  criteria,
  good,
  type Options,
  played,
  POLITE,
  trial,
  tried,
} from '../testing/trial-steps.js';
import { findTrial } from './state.js';

function concludes(history: Step[], size: number, behave: Behaviour, expected: object, options?: Options) {
  given(history, tried(size, options))
    .when(played(behave))
    .thenExpect((_, events) => expect(events.at(-1)).toMatchObject({ type: 'TrialConcluded', data: expected }));
}

describe('the verdict', () => {
  test('both sides run each example once, and the conclusion names the hashes', () =>
    concludes(aDraft, 3, good, {
      verdict: 'passed',
      runs: 6,
      counts: { unchanged: 3 },
      baseHash: candidate({ criteria }).hash,
      candidateHash: candidate({ criteria, instructions: 'Revision 2.' }).hash,
      examplesHash: digest('examples'),
    }));

  test('one suspect is broken after three repeats', () =>
    concludes(aDraft, 3, breaks, { verdict: 'failed', reason: 'broken', runs: 12, counts: { broken: 1 } }));

  test('two suspects take four, and a run that only the draft fails is one', () =>
    concludes(aDraft, 2, ({ side }) => (side === 'candidate' ? 'fails' : []), { runs: 20, counts: { broken: 2 } }));

  test('a suspect is flaky at the first round that does not repeat it', () =>
    concludes(aDraft, 1, (place) => (place.round < 3 ? breaks(place) : []), {
      verdict: 'passed',
      runs: 6,
      counts: { flaky: 1 },
    }));

  test('missing another criterion is no repeat, and neither is a round in which both sides miss', () => {
    const flaky = { runs: 4, counts: { flaky: 1 } };
    concludes(aDraft, 1, ({ side, round }) => (side === 'base' ? [] : [round === 1 ? CITES : POLITE]), flaky);
    concludes(aDraft, 1, (place) => (place.round === 1 ? breaks(place) : [CITES]), flaky);
  });

  test('a fix does not make up for a break in the same example', () =>
    concludes(aDraft, 1, ({ side }) => [side === 'base' ? POLITE : CITES], { counts: { broken: 1, fixed: 0 } }));

  test.each([
    [5, { verdict: 'passed' }],
    [6, { verdict: 'failed', reason: 'dropped' }],
  ])('the sign test judges %i examples that are worse only in the first round', (size, expected) =>
    concludes(aDraft, size, ({ side, round }) => (side === 'candidate' && round === 1 ? [CITES] : []), expected),
  );

  test('only shared criteria count, and those of the example', () => {
    const history = [anAgent({ criteria: [criteria[1]] }), drafted({ criteria })];
    concludes(history, 1, breaks, { verdict: 'passed' });
    const own = [{ input: 1, criteria: [{ ...criteria[0], id: CITES }] }];
    concludes(history, 1, breaks, { verdict: 'failed' }, { examples: own });
  });

  test('with no criterion, or no run that completes, there is nothing to compare', () => {
    const nothing = { verdict: 'incomplete', reason: 'nothing-to-compare' };
    concludes([anAgent(), drafted()], 2, good, nothing);
    concludes(aDraft, 2, () => 'fails', nothing);
  });

  test('completing what the base fails is a fix', () =>
    concludes([anAgent(), drafted()], 1, ({ side }) => (side === 'base' ? 'fails' : []), {
      verdict: 'passed',
      counts: { fixed: 1 },
    }));
});

describe('runs that go missing', () => {
  const incomplete = (reason: string) => ({ verdict: 'incomplete', reason, counts: { pending: 1 } });

  test('an example whose worker was lost is run once more', () => {
    const lost = (other: string) => [claimed(), leaseLapsed, claimed({}, other), failed(other), advanced];
    given(aDraft, tried(), lost('run-2'))
      .when(played(good))
      .thenReads((state) => findTrial(state, trial).end, { verdict: 'passed' });
    given(aDraft, tried(), lost('run-2'))
      .when(lost('run-3'))
      .thenReads((state) => findTrial(state, trial).end, incomplete('missing'));
  });

  test('an interrupted run leaves its example pending', () =>
    given(aDraft, tried(2), claimed(), interrupted())
      .when(played(good))
      .thenReads((state) => findTrial(state, trial).end, incomplete('missing')));

  test('so does a verdict that will not come', () => {
    const failure = { criteria: [CITES], failure: { reason: 'No such model', retryable: false } };
    const judged = [{ ...criteria[0], judge: 'local:small' }];
    given(anAgent({ criteria: judged }), drafted({ criteria: judged }), tried(), claimed(), finished())
      .when(step(recordJudgments, 'run-1', 'model', [failure]), played(good))
      .thenReads((state) => findTrial(state, trial).end, incomplete('missing'));
  });

  test("a trial is abandoned once nothing has happened for the agent's patience, and not while a run is in flight", () => {
    given(aDraft, tried(), after(HOUR - 1))
      .when(advanced)
      .then();
    given(aDraft, tried(), claimed(), after(HOUR)).when(advanced).then();
    given(aDraft, tried(), after(HOUR))
      .when(advanced)
      .then(['TrialConcluded', incomplete('abandoned')]);
  });

  test('cancelling interrupts its runs and no others, once, and offers no more', () =>
    given(aDraft, requested({ claim: true }, 'other'), tried(), claimed())
      .when(cancelled, cancelled, claimed({}, 'run-2'), after(HOUR), advanced)
      .then(['RunFinished', { run: 'run-1', outcome: 'interrupted' }], ['TrialConcluded', incomplete('cancelled')]));
});
