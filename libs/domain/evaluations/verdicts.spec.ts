import { describe, test } from '@jest/globals';
import { Mode } from '../agents/settings.js';
import { recorded, type StateReader } from '../kernel/state.js';
import { findRevision } from '../revisions/state.js';
import { by, given, step, type Step } from '../testing/given.js';
import { changed, erased, promoted } from '../testing/release-steps.js';
import { failed, finished, interrupted, run, started, tested } from '../testing/run-steps.js';
import { agent, anAgent, backInDryRun, candidate, drafted } from '../testing/steps.js';
import { evaluate, noteDefaultJudge, recordJudgments } from './decisions.js';
import { requestCriteria, saveDerived } from './derivation.js';
import { Judge } from './events.js';
import { evaluations, owedBy } from './state.js';
import { criteriaOfRevision, measuresOn } from './totals.js';

const CITES = { text: 'Cites the order', severity: 'critical' } as const;
const POLITE = { text: 'Is polite' };
const config = { criteria: [CITES, POLITE] };
const [cites, polite] = candidate(config).manifest.criteria.map(({ id }) => id);

const verdictsOf = (passed: Record<string, boolean>) =>
  Object.entries(passed).map(([criterion, passed]) => ({ criterion, passed }));
const judged = (passed: Record<string, boolean>, id = run) => step(evaluate, id, verdictsOf(passed));
const theEvaluation = (state: StateReader) => recorded(state, evaluations, [run]);

const completed = [anAgent(config), started(), finished()];

describe('a verdict', () => {
  test('is on a criterion of the pinned revision, whichever is active', () =>
    given(completed, changed())
      .when(judged({ [cites]: true }))
      .then(['RunEvaluated', { revision: 1, source: 'evaluator' }]));

  test('on another criterion is refused by name', () =>
    given(completed)
      .when(judged({ [cites]: true, constructor: true }))
      .thenRefused('unknown-criterion', '"constructor"'));

  test('is one for each criterion', () =>
    given(completed)
      .when(
        step(
          evaluate,
          run,
          [true, false].map((passed) => ({ criterion: cites, passed })),
        ),
      )
      .thenRefused('invalid', cites));

  test('is only for a run that completed', () => {
    given(anAgent(config), started())
      .when(judged({ [cites]: true }))
      .thenRefused('run-not-completed', 'is running');
    given(anAgent(config), started(), failed())
      .when(judged({ [cites]: true }))
      .thenRefused('run-not-completed', 'is failed');
  });

  test('that its author sends again appends nothing', () =>
    given(completed, judged({ [cites]: true }))
      .when(judged({ [cites]: true }), by('ann', judged({ [cites]: true })))
      .then('RunEvaluated'));

  test("of the server's own never replaces one", () =>
    given(completed, judged({ [cites]: false }))
      .when((context) =>
        recordJudgments(context, run, 'model', [{ verdicts: verdictsOf({ [cites]: true, [polite]: true }) }]),
      )
      .then(['RunEvaluated', { source: 'model', verdicts: [{ criterion: polite }] }]));
});

describe('the server owes a verdict', () => {
  const criteria = [
    { text: 'Checked', check: { kind: 'contains', text: '#' } as const },
    { text: 'Judged', judge: 'local:judge' },
    POLITE,
  ];
  const owed = (state: StateReader) => Judge.options.map((judge) => owedBy(state, theEvaluation(state), judge).length);

  test('for each check and each judge, and for the rest only where the operator names a judge', () => {
    given(anAgent({ criteria }), started()).when(finished()).thenReads(owed, [1, 1]);
    given(step(noteDefaultJudge, 'local:qwen3'), anAgent({ criteria }), started())
      .when(finished())
      .thenReads(owed, [1, 2]);
  });
});

describe("a revision's figures", () => {
  const figures =
    (mode: Mode = 'dry-run', only?: string) =>
    (state: StateReader) => {
      const revision = findRevision(state, agent, 1);
      return measuresOn(
        state,
        revision,
        mode,
        criteriaOfRevision(state, revision).filter(({ id }) => (only ?? id) === id),
      );
    };
  const of = (hits: number, trials: number) => ({ hits, trials });
  const impolite = (id = run) => judged({ [cites]: true, [polite]: false }, id);

  test('count a run only once it has all its verdicts', () => {
    given(completed)
      .when(judged({ [cites]: false }))
      .thenReads(figures(), { failures: of(0, 1), issues: of(0, 0) });
    given(completed, judged({ [cites]: false }))
      .when(judged({ [polite]: true }))
      .thenReads(figures(), { issues: of(1, 1), critical: of(1, 1), medium: of(0, 1), low: of(0, 0) });
  });

  test('take a new verdict in place of the old', () =>
    given(completed, impolite())
      .when(judged({ [polite]: true }))
      .thenReads(figures(), { issues: of(0, 1) }));

  test('count a run with no criteria neither way', () =>
    given(anAgent(), started())
      .when(finished())
      .thenReads(figures(), { failures: of(0, 1), issues: of(0, 0) }));

  test('count failures apart, and neither interruptions nor tests', () =>
    given(anAgent(config), started(), started('run-2'), tested(1, { claim: true }, 'test-1'))
      .when(failed(), interrupted('run-2'), finished({}, 'test-1'), impolite('test-1'))
      .thenReads(figures(), { failures: of(1, 1), issues: of(0, 0) }));

  test('keep a run in the mode in which it started', () => {
    const story = [anAgent(config), promoted(), started(), backInDryRun, finished()];
    given(story)
      .when(impolite())
      .thenReads(figures('live'), { issues: of(1, 1) });
    given(story)
      .when(impolite())
      .thenReads(figures('dry-run'), { issues: of(0, 0) });
  });

  test('can be counted again on fewer criteria', () =>
    given(completed, judged({ [cites]: false, [polite]: false }), started('run-2'), finished({}, 'run-2'))
      .when(impolite('run-2'))
      .thenReads(figures('dry-run', cites), { issues: of(1, 2) }));
});

describe('criteria from a model', () => {
  const asked = (revision = 2) => step(requestCriteria, agent, revision, 'local:writer');
  const written: Step = (context) => saveDerived(context, findRevision(context.state, agent, 2), candidate(config));

  test('are asked for once, and saved as a new version of the draft', () =>
    given(anAgent(), drafted())
      .when(asked(), asked(), written, written)
      .then('CriteriaRequested', ['RevisionSaved', { version: 3 }], ['CriteriaDerived', { version: 3 }]));

  test('never replace what people wrote, in a list or in the instructions', () => {
    for (const own of [config, { instructions: 'Help.\n## Success criteria\n- Cites the order' }])
      given(anAgent(), drafted(own)).when(asked()).thenRefused('has-criteria');
  });

  test('are only for a draft', () => given(anAgent()).when(asked(1)).thenRefused('revision-frozen'));

  test('do not bring back a draft that was erased meanwhile', () =>
    given(anAgent(), drafted(), asked(), erased(2)).when(written).thenRefused('content-erased'));
});
