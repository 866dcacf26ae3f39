import { describe, test } from '@jest/globals';
import { RunLimits } from '#libs/configuration/schema';
import { recorded, type StateReader } from '../kernel/state.js';
import { after, asking, by, type Expected, given, SECOND, step, type Step } from '../testing/given.js';
import { changed, rolledBack } from '../testing/release-steps.js';
import {
  claimed,
  failed,
  finished,
  interrupted,
  leaseLapsed,
  requested,
  run,
  started,
  stopped,
  tested,
  theRun,
} from '../testing/run-steps.js';
import { agent, anAgent, paused, settings } from '../testing/steps.js';
import { requireMayInterrupt } from './ending.js';
import { type Lease, leases } from './in-flight.js';
import { heartbeat, lapse, lapseMilliseconds } from './leases.js';
import { enforceLimits, recordSteps } from './reporting.js';

const reported =
  (steps: unknown[], credits?: number): Step =>
  (context) =>
    recordSteps(context, theRun(context.state), steps, credits);
const limitedTo = (limits: RunLimits) => [anAgent(), changed({ limits }), started()];
const running = [anAgent(), started()];

describe('reports', () => {
  test('add up to the steps and the credits of a run', () =>
    given(running)
      .when(reported(['a', 'b'], 1.5), reported(['c'], 2))
      .thenReads(theRun, { steps: 3, credits: 3.5 }));

  test('of nothing, or of the same outcome again, append nothing', () =>
    given(running)
      .when(reported([]), finished(), finished())
      .then(['RunFinished', { outcome: 'completed', revision: 1 }]));

  test('are refused once the run has ended', () => {
    for (const late of [reported(['late']), failed()]) given(running, finished()).when(late).thenRefused('lease-lost');
  });
});

describe('a run fails', () => {
  test('past its steps, and keeps the report that passed them', () =>
    given(limitedTo({ steps: 2 }))
      .when(reported([1, 2]), reported([3]))
      .thenReads(theRun, { status: 'failed', reason: 'limit-steps', steps: 3 }));

  test('past its credits, and not through rounding', () => {
    const spent = reported([], 0.1);
    given(limitedTo({ credits: 0.3 }))
      .when(spent, spent, spent)
      .thenReads(theRun, { status: 'running' });
    given(limitedTo({ credits: 0.3 }), spent, spent, spent)
      .when(spent)
      .then('RunStepsRecorded', ['RunFinished', { outcome: 'failed', reason: 'limit-credits' }]);
  });

  test('after the seconds of its own revision, whichever is active by then', () => {
    const timed = [limitedTo({ seconds: 10 }), rolledBack()];
    given(timed, after(9 * SECOND))
      .when(step(enforceLimits, run))
      .then();
    given(timed, after(10 * SECOND))
      .when(step(enforceLimits, run))
      .then(['RunFinished', { reason: 'limit-seconds' }]);
  });

  test('if it reports its completion too late', () =>
    given(limitedTo({ seconds: 10 }), after(10 * SECOND))
      .when(finished())
      .then(['RunFinished', { outcome: 'failed', reason: 'limit-seconds' }]));
});

describe('an interruption', () => {
  test('ends a waiting run once, and no worker gets it', () =>
    given(anAgent(), requested())
      .when(interrupted(), interrupted(), claimed())
      .then(['RunFinished', { outcome: 'interrupted', revision: null }]));

  test('comes too late for a run that has ended', () =>
    given(running, finished()).when(interrupted()).thenRefused('run-ended'));

  test('by an editor is only for their own test', () => {
    const byAnn = asking(({ state }) => requireMayInterrupt({ name: 'ann', role: 'editor' }, theRun(state)));
    given(anAgent(), by('ann', tested(1)))
      .when(byAnn)
      .then();
    given(anAgent(), by('bob', tested(1)))
      .when(byAnn)
      .thenRefused('forbidden');
    given(anAgent(), by('ann', requested())).when(byAnn).thenRefused('forbidden');
  });
});

describe('stop', () => {
  const interruption = (id: string): Expected => [
    'RunFinished',
    { run: id, outcome: 'interrupted', reason: 'stopped' },
  ];

  test('pauses the agent and interrupts its runs in flight, and leaves those that wait', () =>
    given(running, started('run-2'), requested({}, 'run-3'))
      .when(stopped, stopped)
      .then(['AgentStopped', { interrupted: 2 }], 'AgentPaused', interruption(run), interruption('run-2')));

  test('also interrupts the runs of an agent that is paused already', () =>
    given(running, paused).when(stopped).then('AgentStopped', interruption(run)));
});

describe('a lease', () => {
  const beat: Step = (context) => heartbeat(context, theRun(context.state), () => 0);
  const theLease = (state: StateReader) => recorded(state, leases, [agent, run]);

  test('that lapses fails its run, and frees its slot', () =>
    given(running, settings({ concurrency: 1 }), requested({}, 'run-2'))
      .when(claimed(), leaseLapsed, claimed())
      .then(['RunFinished', { outcome: 'failed', reason: 'worker-lost' }], ['RunStarted', { run: 'run-2' }]));

  test('that has lapsed takes no more reports', () => {
    for (const late of [beat, reported(['late']), finished(), failed()])
      given(running, leaseLapsed).when(late).thenRefused('lease-lost');
  });

  test('is renewed on the log at most twice in its length', () => {
    given(running)
      .when(beat, after(29 * SECOND), beat)
      .then('LeaseRenewed');
    given(running)
      .when(beat, after(30 * SECOND), beat)
      .then('LeaseRenewed', 'LeaseRenewed');
  });

  test('allows for a heartbeat that stayed off the log', () => {
    const lapsesAfter = (state: StateReader) => lapseMilliseconds(theLease(state));
    given(anAgent())
      .when(started())
      .thenReads(lapsesAfter, 60 * SECOND);
    given(running)
      .when(beat)
      .thenReads(lapsesAfter, 90 * SECOND);
  });

  test('does not lapse if it was renewed since a node began to watch it', () => {
    let watched: Lease;
    given(
      running,
      asking(({ state }) => (watched = theLease(state))),
      beat,
    )
      .when((context) => lapse(context, watched))
      .then();
  });
});
