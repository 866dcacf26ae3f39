import type { Envelope } from '../kernel/event.js';
import { extended } from '../kernel/extended.js';
import type { Fold } from '../kernel/fold.js';
import { trueTimeOf } from '../kernel/log-clock.js';
import { recorded, type Records } from '../kernel/state.js';
import { noteClaim, noteFailure, owe, settle } from '../outbox/state.js';
import type { PricedUsage } from '../runs/events.js';
import { isProduction } from '../runs/state.js';
import { addUsage } from '../runs/usage.js';
import { type evaluationEvents, Judge } from './events.js';
import { isLeftOut } from './picking.js';
import {
  criteriaOf,
  criteriaSets,
  defaultJudge,
  defaultJudgeModel,
  type Evaluation,
  evaluations,
  judgeOutboxes,
  judgePercents,
  owedBy,
  scoreNames,
  waitingConversations,
  waitingCriteria,
} from './state.js';
import { countInTotals, ordinalOf } from './totals.js';

/** Hears when a production run starts, ends, or gets verdicts or a score, with its record on either side of that. */
export type RunFollower = (state: Records, before: Evaluation | undefined, after: Evaluation) => void;

function oweVerdicts(state: Records, evaluation: Evaluation, event: Envelope): void {
  for (const judge of Judge.options)
    if (owedBy(state, evaluation, judge).length > 0) owe(state, judgeOutboxes[judge], evaluation.run, event);
}

/** What runs are judged on, and by whom. A view that runs it keeps `criteriaTables`. */
export const criteriaFold = {
  RevisionSaved(state, { data: { agent, revision, version, manifest } }) {
    if (manifest.criteria.length > 0) state.put(criteriaSets, [agent, revision, version], manifest.criteria);
  },
  DraftForked(state, { data: { agent, revision, from, fromVersion } }) {
    const criteria = state.get(criteriaSets, [agent, from, fromVersion]);
    if (criteria) state.put(criteriaSets, [agent, revision, 1], criteria);
  },
  DefaultJudgeChanged(state, { data: { present, model } }) {
    state.put(defaultJudge, [], present);
    state.put(defaultJudgeModel, [], { model });
  },
  // A record that is there is cached, which spares each run a search for one.
  AgentCreated: (state, { data }) => state.put(judgePercents, [data.agent], 100),
  SettingsChanged(state, { data: { agent, settings } }) {
    if (settings.judgePercent !== undefined) state.put(judgePercents, [agent], settings.judgePercent);
  },
} satisfies Fold;

export const criteriaTables = [criteriaSets, defaultJudge, judgePercents];

export function evaluationFold(...followers: RunFollower[]): Fold<keyof typeof evaluationEvents> {
  function change(state: Records, before: Evaluation | undefined, after: Evaluation): void {
    state.put(evaluations, [after.run], after);
    if (after.production) for (const follow of [countInTotals, ...followers]) follow(state, before, after);
  }

  function finish(
    state: Records,
    before: Evaluation,
    end: NonNullable<Evaluation['end']>,
    event: Envelope & { data: { usage?: PricedUsage[] } },
  ): void {
    const completed = end.outcome === 'completed';
    const after = extended(before, {
      end,
      usage: addUsage(before.usage, event.data.usage),
      ordinal:
        before.production && (completed || end.outcome === 'failed') ? ordinalOf(state, before, end.at) : undefined,
      notPicked: (completed && isLeftOut(state, before)) || undefined,
    });
    change(state, before, after);
    if (completed) oweVerdicts(state, after, event);
  }

  return {
    ...criteriaFold,

    RunRequested(state, { data: { run, labels, criteria } }) {
      if (criteria) state.put(waitingCriteria, [run], criteria);
      if (labels?.conversation) state.put(waitingConversations, [run], labels.conversation);
    },
    RunStarted(state, event) {
      const { run, agent, revision, version, source, mode } = event.data;
      const { position, time } = event;
      if (source === 'internal') return;
      const conversation = state.get(waitingConversations, [run]);
      if (conversation) state.delete(waitingConversations, [run]);
      const added = source === 'test' ? state.get(waitingCriteria, [run]) : undefined;
      if (added) state.delete(waitingCriteria, [run]);
      change(state, undefined, {
        run,
        agent,
        revision,
        version,
        production: isProduction({ source }),
        mode,
        position,
        startedAt: trueTimeOf(event) ?? time,
        credits: 0,
        conversation,
        added,
        rollout: event.data.rollout,
      });
    },
    RunStepsRecorded(state, { data: { run, credits, usage } }) {
      const before = (credits > 0 || usage) && state.get(evaluations, [run]);
      if (!before) return;
      const used = { credits: before.credits + credits, usage: addUsage(before.usage, usage) };
      state.put(evaluations, [run], extended(before, used));
    },
    RunFinished(state, event) {
      const { run, outcome } = event.data;
      const before = state.get(evaluations, [run]);
      if (before) finish(state, before, { outcome, at: event.time, trueAt: trueTimeOf(event) }, event);
      else state.delete(waitingConversations, [run]);
    },
    RunReported(state, event) {
      const { run, agent, revision, version, mode, startedAt, endedAt, outcome, stale, rollout, labels } = event.data;
      const started: Evaluation = {
        run,
        agent,
        revision,
        version,
        production: true,
        mode,
        position: event.position,
        startedAt,
        credits: 0,
        conversation: labels?.conversation,
        reported: true,
        stale: stale || undefined,
        rollout,
      };
      change(state, undefined, started);
      finish(state, started, { outcome, at: endedAt }, event);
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
    RunScored(state, { data: { run, agent, revision, ...score }, seals: { comment }, actor, time }) {
      const before = recorded(state, evaluations, [run]);
      const others = before.scores?.filter(({ name }) => name !== score.name) ?? [];
      change(state, before, extended(before, { scores: [...others, { ...score, comment, by: actor, at: time }] }));
      const names = state.get(scoreNames, [agent, revision]) ?? [];
      if (!names.includes(score.name)) state.put(scoreNames, [agent, revision], [...names, score.name]);
    },
    JudgingStarted: (state, { data }) => noteClaim(state, judgeOutboxes[data.judge], data.run, data.until),
    JudgingFailed: (state, { data, seals }) =>
      noteFailure(state, judgeOutboxes[data.judge], data.run, data.retryAt, seals.reasons),
    JudgingRetried: (state, event) => oweVerdicts(state, recorded(state, evaluations, [event.data.run]), event),
  };
}
