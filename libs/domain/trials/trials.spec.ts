import { describe, expect, test } from '@jest/globals';
import type { Role } from '../access/roles.js';
import { evaluate, recordJudgments } from '../evaluations/decisions.js';
import { criteriaOf, evaluations } from '../evaluations/state.js';
import type { Context } from '../kernel/decision.js';
import { recorded, type StateReader } from '../kernel/state.js';
import { importVersion } from '../releases/from-git.js';
import { completeRollout, stopRollout } from '../releases/rollouts.js';
import { deploy } from '../releases/staging.js';
import { finish } from '../runs/reporting.js';
import { findRun } from '../runs/state.js';
import { claimRun } from '../scheduling/claiming.js';
import { after, by, digest, given, HOUR, step, type Step, withId } from '../testing/given.js';
import { changed, promoted, released, rolledBack } from '../testing/release-steps.js';
import { claimed, failed, finished, interrupted, leaseLapsed, requested, theRun } from '../testing/run-steps.js';
import { agent, anAgent, aStagingCopy, candidate, drafted, erasing, NOTE, settings } from '../testing/steps.js';
import { changePolicy } from '../workspace/decisions.js';
import { claimReserved, MOST_WITH_JUDGES } from './claiming.js';
import { advanceTrial, cancelTrial } from './concluding.js';
import { startTrial, type TrialRequest } from './starting.js';
import { findTrial, trialExamples } from './state.js';

const trial = 'trial-1';
const criteria = [{ text: 'Cites the order' }, { text: 'Is polite' }];
const [CITES, POLITE] = candidate({ criteria }).manifest.criteria.map(({ id }) => id);
const aDraft = [anAgent({ criteria }), drafted({ criteria })];
const examples = (count: number) => Array.from({ length: count }, (_, input) => ({ input }));

type Options = Partial<TrialRequest> & { id?: string; role?: Role; revision?: number; name?: string };
const tried = (size = 1, { id = trial, role = 'editor', revision = 2, name = agent, ...request }: Options = {}) =>
  withId(id, (context) =>
    startTrial(context, { name: context.actor, role }, name, revision, {
      examples: examples(size),
      examplesHash: digest('examples'),
      ...request,
    }),
  );

/** What a run misses, by its side, its example and its round. */
type Behaviour = (place: { side: string; example: number; round: number }) => string[] | 'fails';
const good: Behaviour = () => [];
const breaks: Behaviour = ({ side, example }) => (side === 'candidate' && example === 0 ? [CITES] : []);

/** A worker and an evaluator, until the trial has no more runs. */
const played = (behave: Behaviour, id = trial): Step =>
  function* (context: Context) {
    const { state } = context;
    while (!findTrial(state, id).end) {
      const claiming = claimRun(context, {});
      let [next, place] = [claiming.next(), undefined];
      for (; !next.done; next = claiming.next()) {
        if (next.value.type === 'RunRequested') place = next.value.data.trial;
        yield next.value;
      }
      if (next.value === null) {
        yield* advanceTrial(context, id);
        continue;
      }
      const [run, missed] = [next.value, behave(place!)];
      yield* finish(context, findRun(state, run), { outcome: missed === 'fails' ? 'failed' : 'completed' });
      const all = missed === 'fails' ? [] : criteriaOf(state, recorded(state, evaluations, [run]));
      const verdicts = all.map(({ id }) => ({ criterion: id, passed: !missed.includes(id) }));
      if (verdicts.length > 0) yield* evaluate(context, run, verdicts);
    }
  };

const advanced = step(advanceTrial, trial);
const cancelled = step(cancelTrial, trial);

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

describe('claims', () => {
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
});

describe('examples', () => {
  const past = [requested({ input: 'A secret', claim: true }), finished()];
  const replaying = { examples: [{ run: 'run-1' }] };
  const input = (state: StateReader) => theRun(state).input;

  test('a past run shares its input, which cannot be erased while the trial runs', () => {
    given(aDraft, past)
      .when(tried(1, replaying))
      .thenExpect(({ state }) =>
        expect(state.get(trialExamples, [trial, 0])).toMatchObject({ run: 'run-1', seals: { input: input(state) } }),
      );
    given(aDraft, past, tried(1, replaying)).when(erasing(input)).thenRefused('content-in-use', trial);
    given(aDraft, past, tried(1, replaying))
      .when(erasing(input, {}, 'stops'))
      .then('TrialConcluded', 'ContentErased');
  });

  test('one whose input was erased is left out, on record', () => {
    given(aDraft, past, erasing(input))
      .when(tried(1, { examples: [{ run: 'run-1' }, { input: 1 }] }))
      .then(['TrialStarted', { size: 1, leftOut: 1 }], 'TrialExampleAdded');
    given(aDraft, past, erasing(input)).when(tried(1, replaying)).thenRefused('content-erased');
  });

  test('the base may be any revision that has been active', () => {
    given(aDraft, changed(), changed())
      .when(tried(1, { revision: 3, base: 1 }))
      .then(['TrialStarted', { base: { revision: 1 }, candidate: { revision: 3 } }], 'TrialExampleAdded');
    given(aDraft)
      .when(tried(1, { revision: 1, base: 2 }))
      .thenRefused('never-active');
  });
});

describe('the policy requireTrial', () => {
  const required = [step(changePolicy, { requireTrial: true }), aDraft];
  const had = (id: string, behave: Behaviour, options?: Options) => [tried(1, { id, ...options }), played(behave, id)];
  const refused = (history: Step[], words: string) =>
    given(required, history).when(released(2)).thenRefused('trial-required', words);
  const allowed = (...history: Step[]) => given(required, history).when(released(2)).then('RevisionActivated');

  test('a release needs the latest trial of its hash to have passed', () => {
    refused([], 'No trial');
    refused([tried()], 'No trial');
    allowed(had('a', good));
    refused([had('a', good), tried(), cancelled], 'incomplete');
    allowed(tried(), cancelled, had('a', good));
  });

  test('against the revision that is active now', () =>
    given(required, drafted({ criteria }), had('a', good), had('b', good, { revision: 3 }), released(3))
      .when(released(2, { replaces: 3 }))
      .thenRefused('trial-required', 'another revision than 3'));

  test("after a failure only an operator's trial counts, and any later failure", () => {
    const operator = { role: 'operator' } as const;
    refused([had('a', breaks), had('b', good)], 'an operator');
    allowed(had('a', breaks), had('b', good, operator));
    refused([had('a', breaks), had('b', good, operator), had('c', breaks)], 'Trial c');
  });

  test('the same text in another draft keeps its standing', () =>
    given(required, had('a', breaks), drafted({ criteria, instructions: 'Revision 2.' }))
      .when(had('b', good, { revision: 3 }), released(3))
      .thenRefused('trial-required', 'Trial a'));

  test('it blocks neither going live on a first revision nor a rollback', () =>
    given(required, promoted(), had('a', good), released(2))
      .when(rolledBack({ to: 1 }))
      .then('RevisionRolledBack'));

  test('it holds a rollout back too', () =>
    given(required)
      .when(released(2, { rollout: true }))
      .thenRefused('trial-required'));

  test("a failure during the rollout holds its candidate back, until an operator's trial passes", () => {
    const rolling = [required, had('a', good), released(2, { rollout: true })];
    const completed = step(completeRollout, agent);
    given(rolling).when(completed).then('RolloutEnded', 'RevisionActivated');
    given(rolling, had('b', breaks)).when(completed).thenRefused('trial-required');
    given(rolling, had('b', breaks)).when(released(2)).thenRefused('trial-required');
    given(rolling, had('b', breaks), had('c', good, { role: 'operator' }))
      .when(completed)
      .then('RolloutEnded', 'RevisionActivated');
  });

  test('a stopped candidate has never been active, so going to it is a release', () => {
    const stopped = [required, had('a', good), released(2, { rollout: true }), step(stopRollout, agent)];
    given(stopped, had('b', breaks))
      .when(rolledBack({ to: 2 }))
      .thenRefused('trial-required');
    given(stopped, released(2), rolledBack({ to: 1, replaces: 2 }), had('b', breaks))
      .when(rolledBack({ to: 2 }))
      .then('RevisionRolledBack');
  });

  test('an import stops at a draft', () => {
    const imported = (commit: string) =>
      step(importVersion, agent, {
        candidate: candidate({ instructions: commit }),
        note: NOTE,
        provenance: {},
        commit,
        import: 'import-1',
        mayActivate: true,
      });
    given(required[0], imported('first')).when(imported('second')).thenAnswers({ result: 'drafted' });
  });

  test('a trial on a staging copy counts for its deploy', () => {
    const off = step(changePolicy, { requireTrial: false });
    const onCopy = [aStagingCopy, off, changed({ criteria }, {}, 'copy'), step(changePolicy, { requireTrial: true })];
    const deployed = step(deploy, 'copy', { note: NOTE });
    given(required, onCopy).when(deployed).thenRefused('trial-required');
    given(required, onCopy, had('a', good, { name: 'copy', base: 1 }))
      .when(deployed)
      .thenAnswers(3);
  });
});
