import type { Fold } from '../kernel/fold.js';
import { recorded, type Records } from '../kernel/state.js';
import { setTimer } from '../kernel/timers.js';
import { DERIVATION_TIMER, JUDGING_TIMERS } from './attempts.js';
import { derivations } from './derivation.js';
import { Judge } from './events.js';
import { type Attempts, criteriaOf, evaluations } from './state.js';

function dueOf(attempts: Attempts | undefined): number | undefined {
  return attempts?.dueAt ? Date.parse(attempts.dueAt) : undefined;
}

function timeJudging(state: Records, { data: { run } }: { data: { run: string } }): void {
  const evaluation = state.get(evaluations, [run]);
  if (!evaluation || criteriaOf(state, evaluation).length === 0) return;
  for (const judge of Judge.options) setTimer(state, JUDGING_TIMERS[judge], run, dueOf(evaluation.owed?.[judge]));
}

function timeDerivation(
  state: Records,
  { data: { agent, revision } }: { data: { agent: string; revision: number } },
): void {
  setTimer(state, DERIVATION_TIMER, `${agent}/${revision}`, dueOf(recorded(state, derivations, [agent, revision])));
}

export const evaluationTimerFold: Fold = {
  RunFinished: timeJudging,
  RunEvaluated: timeJudging,
  JudgingStarted: timeJudging,
  JudgingFailed: timeJudging,
  JudgingRetried: timeJudging,
  CriteriaRequested: timeDerivation,
  CriteriaDerivationStarted: timeDerivation,
  CriteriaDerivationFailed: timeDerivation,
  CriteriaDerived: timeDerivation,
};
