import { describe, test } from '@jest/globals';
import { changeSettings } from '../agents/decisions.js';
import { recorded, type StateReader } from '../kernel/state.js';
import { given, step } from '../testing/given.js';
import { finished, run, started, tested } from '../testing/run-steps.js';
import { agent, anAgent } from '../testing/steps.js';
import { Judge } from './events.js';
import { isLeftOut } from './picking.js';
import { evaluations, judgeOutboxes } from './state.js';

const CHECKED = { text: 'Checked', check: { kind: 'contains', text: '#' } as const };
const judged = anAgent({ criteria: [CHECKED, { text: 'Judged', judge: 'local:judge' }] });
const percent = (judgePercent: number) => step(changeSettings, agent, { judgePercent });
const owing = (state: StateReader) => Judge.options.filter((judge) => state.get(judgeOutboxes[judge], [run])).join();

describe('judgePercent', () => {
  test('keeps a run from the model, and not from the checks', () => {
    given(judged, started()).when(finished()).thenReads(owing, 'check,model');
    given(judged, percent(0), started()).when(finished()).thenReads(owing, 'check');
  });

  test('picks every test run', () =>
    given(judged, percent(0), tested(1, { claim: true }))
      .when(finished())
      .thenReads(owing, 'check,model'));

  test('leaves out no run that no model would judge', () =>
    given(anAgent({ criteria: [CHECKED, { text: 'For an evaluator' }] }), percent(0), started())
      .when(finished())
      .thenReads((state) => recorded(state, evaluations, [run]).notPicked ?? false, false));

  test('picks that share of the runs, and whole conversations', () => {
    const picked = (conversation?: string) => (state: StateReader) =>
      Array.from({ length: 2000 }, (_, index) => ({
        ...recorded(state, evaluations, [run]),
        ...{ run: `run-${index}`, conversation },
      })).filter((each) => !isLeftOut(state, each)).length;
    const story = () => given(judged, percent(20), started()).when(finished());
    story().thenReads((state) => Math.abs(picked()(state) - 400) < 50, true);
    story().thenReads((state) => picked('one')(state) % 2000, 0);
  });
});
