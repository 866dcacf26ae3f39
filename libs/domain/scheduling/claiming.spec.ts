import { describe, test } from '@jest/globals';
import { findRun } from '../runs/state.js';
import { type Expected, given, step, type Step } from '../testing/given.js';
import { changed, promoted } from '../testing/release-steps.js';
import {
  aCase,
  aQueue,
  claimed,
  failed,
  finished,
  interrupted,
  queue,
  reopened,
  requested,
  run,
  takingCases,
  tested,
  theCase,
} from '../testing/run-steps.js';
import { agent, anAgent, aStagingCopy, erasing, paused, settings } from '../testing/steps.js';
import { reopenHandled } from './cases.js';
import { claimRun, type Wanted } from './claiming.js';
import { createTrigger } from './triggers.js';

const taking = [aQueue(), takingCases()];

/** Claims until nothing is left, and answers with the case of each run, or else its id. */
const drained = (wanted: Wanted = {}): Step =>
  function* (context) {
    const taken = [];
    for (let id; (id = yield* claimRun(context, wanted));) taken.push(findRun(context.state, id).case ?? id);
    return taken;
  };

describe.each([{}, { agents: [agent] }])('a claim for %j', (wanted) => {
  test("takes the oldest of the waiting runs and each queue's next, which is by priority and then age", () =>
    given(
      taking,
      aCase('low', -1),
      aCase('usual'),
      requested(),
      aCase('urgent', 5),
      aCase('urgent-too', 5),
      requested({}, 'run-2'),
    )
      .when(drained(wanted))
      .thenAnswers([run, 'urgent', 'urgent-too', 'usual', 'low', 'run-2']));

  test('takes only the sources that it names', () => {
    const mixed = [taking, aCase(), requested(), tested(1, {}, 'test-1'), requested({}, 'run-2')];
    given(mixed)
      .when(drained({ ...wanted, sources: ['test'] }))
      .thenAnswers(['test-1']);
    given(mixed)
      .when(drained({ ...wanted, sources: ['case', 'api'] }))
      .thenAnswers(['case-1', run, 'run-2']);
  });
});

test("a claim that names agents takes no other's run or case", () =>
  given(taking, aCase(), requested(), anAgent({}, 'payroll'))
    .when(claimed({ agents: ['payroll'] }))
    .thenAnswers(null));

describe('a case', () => {
  test('has no run until it is claimed, so it meets the revision that is active then', () =>
    given(taking, aCase(), changed({ queues: [queue] }))
      .when(claimed())
      .then(['RunRequested', { source: 'case', case: 'case-1' }], ['RunStarted', { revision: 2 }]));

  test('goes to the agent with the oldest trigger that has a free slot', () =>
    given(taking, takingCases({}, 'helper'), settings({ concurrency: 1 }), aCase(), aCase('case-2'))
      .when(drained())
      .then('RunRequested', ['RunStarted', { agent }], 'RunRequested', ['RunStarted', { agent: 'helper' }]));

  test('is not taken in dry run, unless the trigger says so', () => {
    const careful = [
      aQueue(),
      anAgent({ queues: [queue] }),
      step(createTrigger, agent, { kind: 'case', queue }),
      aCase(),
    ];
    given(careful).when(drained()).thenAnswers([]);
    given(careful, promoted()).when(drained()).thenAnswers(['case-1']);
  });

  test('is not taken by a paused agent', () => given(taking, aCase(), paused).when(claimed()).then());

  test('is never taken by a staging copy', () =>
    given(taking, aStagingCopy, step(createTrigger, 'copy', { kind: 'case', queue, inDryRun: true }), aCase())
      .when(claimed({ agents: ['copy'] }))
      .then());
});

describe('reopening what a revision handled', () => {
  const worked = (id: string, ending = finished({}, id)) => [claimed({}, id), ending];
  const next = changed({ queues: [queue] });
  const three = [
    taking,
    aCase(),
    aCase('case-2'),
    aCase('case-3'),
    worked('a'),
    worked('b', failed('b')),
    worked('c', interrupted('c')),
  ];
  const all = (page = {}) => step(reopenHandled, agent, 1, page);
  const reopening = (...numbers: number[]) =>
    numbers.map((each): Expected => ['CaseReopened', { case: `case-${each}` }]);

  test('is refused while that revision is active', () => given(three).when(all()).thenRefused('revision-active'));

  test('takes the cases that it left completed, failed or held', () =>
    given(three, next)
      .when(all())
      .then(...reopening(1, 2, 3)));

  test("leaves another revision's cases, and those that were reopened since", () =>
    given(three, next, aCase('case-4'), worked('d'), reopened(undefined, 'case-2'), worked('e'))
      .when(all())
      .then(...reopening(1, 3)));

  test('passes over a case whose input was erased', () =>
    given(
      three,
      next,
      erasing((state) => theCase(state).input),
    )
      .when(all())
      .then(...reopening(2, 3)));

  test('goes a page at a time', () => {
    given(three, next)
      .when(all({ limit: 2 }))
      .thenAnswers({ reopened: 2, next: 'case-2' });
    given(three, next)
      .when(all({ limit: 2, cursor: 'case-2' }))
      .thenAnswers({ reopened: 1, next: null });
  });
});
