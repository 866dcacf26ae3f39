import { extended } from '../kernel/extended.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type RecordReader, type Records } from '../kernel/state.js';
import { isProduction } from '../runs/state.js';
import { type evaluationEvents, Judge } from './events.js';
import {
  type Attempts,
  criteriaOf,
  criteriaSets,
  defaultJudge,
  type Evaluation,
  evaluations,
  owedBy,
  totals,
} from './state.js';
import { countInTotals } from './totals.js';

/** Hears when a production run starts, ends or gets verdicts, with its record on either side of that. */
export type RunFollower = (state: Records, before: Evaluation | undefined, after: Evaluation) => void;

/** Attempts by each judge that still owes a verdict. */
function stillOwed(
  state: RecordReader,
  evaluation: Evaluation,
  attemptsOf: (judge: Judge) => Attempts | undefined,
): Evaluation['owed'] {
  const owing = Judge.options.filter((judge) => owedBy(state, evaluation, judge).length > 0);
  return owing.length > 0 ? Object.fromEntries(owing.map((judge) => [judge, attemptsOf(judge)])) : undefined;
}

function changeAttempts(state: Records, run: string, judge: Judge, change: (before: Attempts) => Attempts): void {
  const evaluation = recorded(state, evaluations, [run]);
  const attempts = evaluation.owed?.[judge];
  if (attempts)
    state.put(evaluations, [run], { ...evaluation, owed: { ...evaluation.owed, [judge]: change(attempts) } });
}

export function evaluationFold(...followers: RunFollower[]): Fold<keyof typeof evaluationEvents> {
  function change(state: Records, before: Evaluation | undefined, after: Evaluation): void {
    state.put(evaluations, [after.run], after);
    if (after.production) for (const follow of [countInTotals, ...followers]) follow(state, before, after);
  }

  return {
    RevisionSaved(state, { data: { agent, revision, version, manifest } }) {
      state.put(criteriaSets, [agent, revision, version], manifest.criteria);
    },
    DraftForked(state, { data: { agent, revision, from, fromVersion } }) {
      state.put(criteriaSets, [agent, revision, 1], criteriaOf(state, { agent, revision: from, version: fromVersion }));
    },
    DefaultJudgeChanged: (state, { data }) => state.put(defaultJudge, [], data.present),

    RunStarted(state, { data: { run, agent, revision, version, source, mode }, position, time }) {
      if (source === 'internal') return;
      const production = isProduction({ source });
      const started = { run, agent, revision, version, production, mode, position, startedAt: time, credits: 0 };
      change(state, undefined, started);
    },
    RunStepsRecorded(state, { data }) {
      const before = data.credits > 0 && state.get(evaluations, [data.run]);
      if (before) state.put(evaluations, [data.run], { ...before, credits: before.credits + data.credits });
    },
    RunFinished(state, { data: { run, outcome }, time, clock = time }) {
      const before = state.get(evaluations, [run]);
      if (!before) return;
      const counts = before.production && (outcome === 'completed' || outcome === 'failed');
      const { agent, revision, mode } = before;
      const after = extended(before, {
        end: { outcome, at: time },
        ordinal: counts ? (state.get(totals, [agent, revision, mode])?.tally.runs ?? 0) + 1 : undefined,
        owed: outcome === 'completed' ? stillOwed(state, before, () => ({ failures: 0, dueAt: clock })) : undefined,
      });
      change(state, before, after);
    },

    RunEvaluated(state, { data: { run, source, verdicts: given }, seals: { reasons }, actor, time }) {
      const before = recorded(state, evaluations, [run]);
      const verdicts = { ...before.verdicts };
      for (const { criterion, ...verdict } of given)
        verdicts[criterion] = { source, by: actor, at: time, reasons, ...verdict };
      const ids = criteriaOf(state, before).map(({ id }) => id);
      const judged = extended(before, { verdicts });
      const after = extended(judged, {
        missed: ids.every((id) => verdicts[id]) ? ids.filter((id) => !verdicts[id]?.passed) : undefined,
        owed: stillOwed(state, judged, (judge) => before.owed?.[judge]),
      });
      change(state, before, after);
    },
    JudgingStarted: (state, { data }) =>
      changeAttempts(state, data.run, data.judge, (attempts) => ({ ...attempts, dueAt: data.until })),
    JudgingFailed: (state, { data, seals }) =>
      changeAttempts(state, data.run, data.judge, ({ failures }) => ({
        failures: failures + 1,
        dueAt: data.retryAt,
        failure: seals.reasons,
      })),
    JudgingRetried(state, { data: { run }, time, clock = time }) {
      const before = recorded(state, evaluations, [run]);
      state.put(evaluations, [run], {
        ...before,
        owed: stillOwed(state, before, () => ({ failures: 0, dueAt: clock })),
      });
    },
  };
}
