import { describe, expect, test } from '@jest/globals';
import { findAgent } from '../agents/state.js';
import type { StateReader } from '../kernel/state.js';
import { save } from '../revisions/drafts.js';
import { given, step } from '../testing/given.js';
import { approved, changed, erased, promoted, reviewRequired, rolledBack } from '../testing/release-steps.js';
import { claimed, finished, requested, run, started, tested, theRun } from '../testing/run-steps.js';
import {
  agent,
  anAgent,
  backInDryRun,
  candidate,
  drafted,
  erasing,
  paused,
  resumed,
  settings,
} from '../testing/steps.js';
import { requestRun } from './starting.js';
import { findRun, modeNow } from './state.js';

const live = [anAgent(), promoted()];
const theMode = (state: StateReader) => modeNow(theRun(state), findAgent(state, agent));

describe('a run', () => {
  test('waits unpinned, and starts on the revision that is active then', () =>
    given(anAgent(), requested(), changed())
      .when(claimed())
      .then(['RunStarted', { run, revision: 2, version: 2 }]));

  test('in flight keeps its revision to the end', () =>
    given(anAgent(), started())
      .when(changed(), finished())
      .thenReads(theRun, { status: 'completed', pin: { revision: 1 } }));

  test('that is claimed with its request starts at once, and never on a draft', () =>
    given(anAgent(), drafted())
      .when(requested({ claim: true, leaseSeconds: 5 }))
      .then(['RunRequested', { source: 'api' }], ['RunStarted', { revision: 1, leaseSeconds: 5 }]));
});

describe('a test run', () => {
  test('is pinned when it is requested, and its writes are simulated', () =>
    given(
      live,
      drafted(),
      tested(2),
      step(save, agent, 2, { candidate: candidate({ title: 'Later' }), baseVersion: 2 }),
    )
      .when(claimed())
      .then(['RunStarted', { source: 'test', revision: 2, version: 2, mode: 'dry-run' }]));

  test('writes for real only while its agent is live', () => {
    const real = tested(1, { writes: 'real', claim: true });
    given(anAgent()).when(real).thenRefused('agent-in-dry-run');
    given(live)
      .when(real)
      .then('RunRequested', ['RunStarted', { mode: 'live' }]);
  });

  test.each(['real', 'supervised'] as const)('with %s writes needs an approval where review is required', (writes) => {
    given(live, reviewRequired, drafted(), tested(2, {}, 'simulated'))
      .when(tested(2, { writes }))
      .thenRefused('review-required');
    given(live, reviewRequired, drafted(), approved(2)).when(tested(2, { writes })).then('RunRequested');
  });

  test('cannot execute what was erased', () =>
    given(anAgent(), drafted(), erased(2)).when(tested(2)).thenRefused('content-erased'));
});

describe('a replay', () => {
  const past = [anAgent(), requested({ input: 'Order 7', claim: true }), finished()];

  test('shares the input of its run', () =>
    given(past)
      .when(requested({ replayOf: run }, 'run-2'))
      .thenExpect(({ state, pieces }) => expect(pieces.get(findRun(state, 'run-2').input!)).toBe('Order 7')));

  test('takes no input of its own', () =>
    given(past)
      .when(requested({ replayOf: run, input: 8 }, 'run-2'))
      .thenRefused('invalid', 'not both'));

  test("does not find another agent's run", () =>
    given(past, anAgent({}, 'payroll'))
      .when(step(requestRun, 'payroll', { replayOf: run }))
      .thenRefused('not-found'));

  test('is refused once the input is erased', () =>
    given(
      past,
      erasing((state) => theRun(state).input),
    )
      .when(requested({ replayOf: run }, 'run-2'))
      .thenRefused('content-erased'));

  test('from fixtures needs consent, and simulated writes', () => {
    const served = (more = {}) => tested(1, { replayOf: run, fixtures: true, ...more }, 'run-2');
    given(past).when(served()).thenRefused('no-fixture-consent');
    given(past, settings({ recordFixtures: true }))
      .when(served({ writes: 'supervised' }))
      .thenRefused('invalid', 'fixtures');
  });
});

describe('the concurrency limit', () => {
  const limited = [anAgent(), settings({ concurrency: 1 })];

  test('refuses a start until a run has ended', () => {
    given(limited, started()).when(started('run-2')).thenRefused('concurrency-limit');
    given(limited, started(), finished()).when(started('run-2')).then('RunRequested', 'RunStarted');
  });

  test('lets a request wait', () =>
    given(limited, started()).when(requested({}, 'run-2'), claimed()).then('RunRequested'));

  test('neither counts nor holds test runs', () =>
    given(limited, tested(1, { claim: true }), started('run-2'))
      .when(tested(1, { claim: true }, 'run-3'))
      .then('RunRequested', 'RunStarted'));
});

describe('a paused agent', () => {
  test('refuses every request but a simulated test', () => {
    for (const request of [requested(), tested(1, { writes: 'real' }), tested(1, { writes: 'supervised' })])
      given(live, paused).when(request).thenRefused('agent-paused');
    given(live, paused).when(tested(1), claimed()).then('RunRequested', 'RunStarted');
  });

  test('keeps its waiting runs waiting until it is resumed', () => {
    const waiting = [live, requested(), tested(1, { writes: 'real' }, 'run-2'), paused];
    given(waiting).when(claimed()).then();
    given(waiting, resumed).when(claimed()).thenAnswers(run);
  });

  test('holds up no other agent', () =>
    given(anAgent(), requested(), paused, anAgent({}, 'payroll'), step(requestRun, 'payroll', {}))
      .when(claimed())
      .then(['RunStarted', { agent: 'payroll' }]));
});

describe('a run is live', () => {
  test('while its agent has been live ever since its request, whatever is activated', () =>
    given(live, started()).when(changed(), rolledBack()).thenReads(theMode, 'live'));

  test('not if it was in flight or waiting at the promotion', () => {
    given(anAgent(), started()).when(promoted()).thenReads(theMode, 'dry-run');
    given(anAgent(), requested(), promoted())
      .when(claimed())
      .then(['RunStarted', { mode: 'dry-run' }]);
  });

  test('never again after a return to dry run', () =>
    given(live, started()).when(backInDryRun, promoted()).thenReads(theMode, 'dry-run'));
});
