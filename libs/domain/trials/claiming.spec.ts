import { test } from '@jest/globals';
import { evaluate } from '../evaluations/decisions.js';
import { by, given, step } from '../testing/given.js';
import { changed, promoted } from '../testing/release-steps.js';
import { claimed, finished, requested, theRun } from '../testing/run-steps.js';
import { anAgent, drafted, settings } from '../testing/steps.js';
import { aDraft, cancelled, CITES, criteria, trial, tried } from '../testing/trial-steps.js';
import { claimReserved, MOST_WITH_JUDGES } from './claiming.js';

test('a run is a simulated test of the version that was tried, and counts as requested by who started the trial', () =>
  given(aDraft, promoted(), settings({ concurrency: 1 }), by('ed', tried()), changed(), claimed({}, 'run-0'))
    .when(by('worker', claimed()))
    .thenReads(theRun, {
      source: 'test',
      writes: 'simulated',
      pin: { revision: 2 },
      start: { mode: 'dry-run', worker: 'worker' },
      requestedBy: 'ed',
    }));

test('production goes first, however late it comes, and has its slot beside a trial', () =>
  given(aDraft, settings({ concurrency: 1 }), tried(), claimed({}, 'run-0'), requested())
    .when(claimed())
    .then(['RunStarted', { source: 'api' }]));

test("a trial holds back while many of its runs wait for the server's judges, but not for an evaluator", () => {
  const ids = Array.from({ length: MOST_WITH_JUDGES }, (_, at) => `run-${at}`);
  const ended = [tried(MOST_WITH_JUDGES), ids.map((id) => [claimed({}, id), finished({}, id)])];
  const judged = { criteria: [{ ...criteria[0], judge: 'local:small' }] };
  const next = claimed({}, 'next');
  const verdict = step(evaluate, ids[0], [{ criterion: CITES, passed: true }]);
  given(anAgent(judged), drafted(judged), ended).when(next).then();
  given(anAgent(judged), drafted(judged), ended, verdict).when(next).then('RunRequested', 'RunStarted');
  given(aDraft, ended).when(next).then('RunRequested', 'RunStarted');
});

test('a worker of other agents or sources gets none', () =>
  given(aDraft, tried())
    .when(claimed({ sources: ['api'] }), claimed({ agents: ['other'] }))
    .then());

test('only its executor claims a reserved trial, and that claim takes no other run', () => {
  const reserved = [aDraft, by('ed', tried(1, { execute: true }))];
  const own = step(claimReserved, trial);
  given(reserved).when(claimed()).then();
  given(reserved).when(own).thenRefused('forbidden', 'Only ed');
  given(reserved, requested(), by('ed', own, own))
    .when(by('ed', own))
    .then();
  given(reserved, cancelled).when(by('ed', own)).thenRefused('trial-concluded');
  given(aDraft, tried()).when(own).thenRefused('forbidden', 'for the workers');
});
