import type { Envelope } from '../kernel/event.js';
import { extended } from '../kernel/extended.js';
import type { Fold } from '../kernel/fold.js';
import { trueTimeOf } from '../kernel/log-clock.js';
import { recorded, type Records } from '../kernel/state.js';
import { noteClaim, noteFailure, owe, settle } from '../outbox/state.js';
import { isProduction } from '../runs/state.js';
import { type evaluationEvents, Judge } from './events.js';
import {
  criteriaOf,
  criteriaSets,
  defaultJudge,
  type Evaluation,
  evaluations,
  judgeOutboxes,
  owedBy,
  totals,
} from './state.js';
import { countInTotals } from './totals.js';

/** Hears when a production run starts, ends or gets verdicts, with its record on either side of that. */
export type RunFollower = (state: Records, before: Evaluation | undefined, after: Evaluation) => void;

function oweVerdicts(state: Records, evaluation: Evaluation, event: Envelope): void {
  for (const judge of Judge.options)
    if (owedBy(state, evaluation, judge).length > 0) owe(state, judgeOutboxes[judge], evaluation.run, event);
}

export const criteriaFold: Fold = {
  RevisionSaved(state, { data: { agent, revision, version, manifest } }) {
    state.put(criteriaSets, [agent, revision, version], manifest.criteria);
  },
  DraftForked(state, { data: { agent, revision, from, fromVersion } }) {
    state.put(criteriaSets, [agent, revision, 1], criteriaOf(state, { agent, revision: from, version: fromVersion }));
  },
};

export function evaluationFold(...followers: RunFollower[]): Fold<keyof typeof evaluationEvents> {
  function change(state: Records, before: Evaluation | undefined, after: Evaluation): void {
    state.put(evaluations, [after.run], after);
    if (after.production) for (const follow of [countInTotals, ...followers]) follow(state, before, after);
  }

  function end(state: Records, before: Evaluation, ending: NonNullable<Evaluation['end']>, event: Envelope): void {
    const { agent, revision, mode, production } = before;
    const counts = production && (ending.outcome === 'completed' || ending.outcome === 'failed');
    const after = extended(before, {
      end: ending,
      ordinal: counts ? (state.get(totals, [agent, revision, mode])?.tally.runs ?? 0) + 1 : undefined,
    });
    change(state, before, after);
    if (ending.outcome === 'completed') oweVerdicts(state, after, event);
  }

  return {
    ...criteriaFold,
    DefaultJudgeChanged: (state, { data }) => state.put(defaultJudge, [], data.present),

    RunStarted(state, event) {
      const { run, agent, revision, version, source, mode } = event.data;
      const { position, time } = event;
      if (source === 'internal') return;
      const production = isProduction({ source });
      const started = {
        run,
        agent,
        revision,
        version,
        production,
        mode,
        position,
        startedAt: trueTimeOf(event) ?? time,
        credits: 0,
      };
      change(state, undefined, started);
    },
    RunStepsRecorded(state, { data }) {
      const before = data.credits > 0 && state.get(evaluations, [data.run]);
      if (before) state.put(evaluations, [data.run], { ...before, credits: before.credits + data.credits });
    },
    RunFinished(state, event) {
      const { run, outcome } = event.data;
      const before = state.get(evaluations, [run]);
      if (before) end(state, before, { outcome, at: event.time, trueAt: trueTimeOf(event) }, event);
    },
    RunReported(state, event) {
      const { run, agent, revision, version, mode, startedAt, endedAt, outcome } = event.data;
      const { position, time } = event;
      const started = { run, agent, revision, version, production: true, mode, position, startedAt, credits: 0 };
      change(state, undefined, started);
      end(state, started, { outcome, at: time, trueAt: endedAt }, event);
    },

    RunEvaluated(state, { data: { run, source, verdicts: given }, seals: { reasons }, actor, time }) {
      const before = recorded(state, evaluations, [run]);
      const verdicts = { ...before.verdicts };
      for (const { criterion, ...verdict } of given)
        verdicts[criterion] = { source, by: actor, at: time, reasons, ...verdict };
      const ids = criteriaOf(state, before).map(({ id }) => id);
      const missed = ids.every((id) => verdicts[id]) ? ids.filter((id) => !verdicts[id]?.passed) : undefined;
      const after = extended(before, { verdicts, missed });
      change(state, before, after);
      for (const judge of Judge.options)
        if (owedBy(state, after, judge).length === 0) settle(state, judgeOutboxes[judge], run);
    },
    JudgingStarted: (state, { data }) => noteClaim(state, judgeOutboxes[data.judge], data.run, data.until),
    JudgingFailed: (state, { data, seals }) =>
      noteFailure(state, judgeOutboxes[data.judge], data.run, data.retryAt, seals.reasons),
    JudgingRetried: (state, event) => oweVerdicts(state, recorded(state, evaluations, [event.data.run]), event),
  };
}
