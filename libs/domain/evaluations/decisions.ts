import type { Context, Decision } from '../kernel/decision.js';
import { type Caller, requirePermission } from '../access/caller.js';
import { type Action, actionIf, Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { type Failure, type RetryPolicy, retryTime } from '../outbox/decisions.js';
import { takesNoText } from '../runs/forgotten.js';
import { findRun } from '../runs/state.js';
import { Judge, type Reasons, type VerdictSource } from './events.js';
import {
  criteriaOf,
  defaultJudge,
  defaultJudgeModel,
  type Evaluation,
  evaluations,
  judgeOutboxes,
  owedBy,
} from './state.js';

export interface GivenVerdict {
  criterion: string;
  passed: boolean;
  reason?: string;
  reasonHash?: string;
}

/** What one check or one call of a model came to, for some of a run's criteria. */
export type Judgment = { model?: string; verdicts: GivenVerdict[] } | { criteria: string[]; failure: Failure };

function completedRun(state: RecordReader, id: string): Evaluation {
  const { status, source } = findRun(state, id);
  const evaluation = state.get(evaluations, [id]);
  if (evaluation && status === 'completed') return evaluation;
  const is = source === 'internal' ? 'internal' : status;
  throw new Refusal('run-not-completed', `Run ${id} is ${is}. Only an agent's completed run is judged.`);
}

/** An outside evaluator's verdicts. */
export function* evaluate(context: Context, run: string, verdicts: GivenVerdict[]): Decision {
  const evaluation = completedRun(context.state, run);
  const known = new Set(criteriaOf(context.state, evaluation).map(({ id }) => id));
  const ids = verdicts.map(({ criterion }) => criterion);
  const unknown = ids.filter((id) => !known.has(id));
  if (unknown.length > 0) {
    throw new Refusal(
      'unknown-criterion',
      `Run ${run} is pinned to revision ${evaluation.revision}, which has no criterion ${unknown.map((id) => JSON.stringify(id)).join(' or ')}. Read the run's evaluation for the ids of its criteria.`,
    );
  }
  const repeated = ids.find((id, at) => ids.indexOf(id) < at);
  if (repeated) throw new Refusal('invalid', `The criterion "${repeated}" has two verdicts. Send one.`);

  const fresh = verdicts.filter(({ criterion, passed, reasonHash }) => {
    const standing = evaluation.verdicts?.[criterion];
    return !(standing?.by === context.actor && standing.passed === passed && standing.reasonHash === reasonHash);
  });
  yield* recordVerdicts(context, evaluation, 'evaluator', fresh);
}

function* recordVerdicts(
  { state, seal }: Context,
  { run, agent, revision }: Evaluation,
  source: VerdictSource,
  given: GivenVerdict[],
  model?: string,
): Decision {
  if (given.length === 0) return;
  const reasons = given.flatMap(({ criterion, reason }): [string, string][] => (reason ? [[criterion, reason]] : []));
  const piece: Reasons = { model, reasons: Object.fromEntries(reasons) };
  yield {
    type: 'RunEvaluated',
    data: { run, agent, revision, source, verdicts: given.map(({ reason, ...verdict }) => verdict) },
    seals: { reasons: (model ?? reasons[0]) && !takesNoText(state, run) ? seal(piece) : undefined },
  };
}

export const MODEL_RETRIES = {
  mostAttempts: 10,
  backOff: { firstSeconds: 2, factor: 3, longestSeconds: 3600 },
  /** After a crash the work waits this long. Another node may repeat a call that takes longer. */
  claimSeconds: 30,
};

function* startJudging({ state }: Context, run: string, until: string): Decision<string> {
  const { agent } = recorded(state, evaluations, [run]);
  yield { type: 'JudgingStarted', data: { run, agent, judge: 'model', until } };
  return run;
}

export const JUDGING: Record<Judge, RetryPolicy<string>> = {
  check: { ...MODEL_RETRIES, outbox: judgeOutboxes.check },
  model: { ...MODEL_RETRIES, outbox: judgeOutboxes.model, claim: startJudging },
};

/** The server never replaces a verdict, so one that an evaluator gave meanwhile stands. */
export function* recordJudgments(context: Context, run: string, judge: Judge, judgments: Judgment[]): Decision {
  const { state, seal } = context;
  const current = (): Evaluation => recorded(state, evaluations, [run]);
  for (const judgment of judgments.filter((each) => 'verdicts' in each)) {
    const open = judgment.verdicts.filter(({ criterion }) => !current().verdicts?.[criterion]);
    yield* recordVerdicts(context, current(), judge, open, judgment.model);
  }

  if (!state.get(judgeOutboxes[judge], [run])?.dueAt) return;
  const { agent } = current();
  const failed = judgments.filter((each) => 'failure' in each);
  const reasons = failed.flatMap(({ criteria, failure }) =>
    criteria.map((id): [string, string] => [id, failure.reason]),
  );
  const causes = failed.map(({ failure }) => failure);
  const retryAt = retryTime(context, JUDGING[judge], run, causes);
  const piece: Reasons = { reasons: Object.fromEntries(reasons) };
  yield { type: 'JudgingFailed', data: { run, agent, judge, retryAt }, seals: { reasons: seal(piece) } };
}

function isStuck(state: RecordReader, evaluation: Evaluation): boolean {
  return Judge.options.some(
    (judge) =>
      owedBy(state, evaluation, judge).length > 0 && state.get(judgeOutboxes[judge], [evaluation.run])?.failures !== 0,
  );
}

export function* retryJudging({ state }: Context, run: string): Decision {
  const evaluation = completedRun(state, run);
  if (isStuck(state, evaluation)) yield { type: 'JudgingRetried', data: { run, agent: evaluation.agent } };
}

export function retryingAction(state: RecordReader, caller: Caller, run: string): Action {
  return actionIf(
    () => requirePermission(caller, 'evaluate'),
    () => {
      if (!isStuck(state, completedRun(state, run)))
        throw new Refusal('invalid', 'No check or model has failed to give a verdict that this run lacks.');
    },
  );
}

export function isDefaultJudgeNoted(state: RecordReader, model: string | undefined): boolean {
  return model === undefined ? !state.get(defaultJudge, []) : state.get(defaultJudgeModel, [])?.model === model;
}

export function* noteDefaultJudge({ state }: Context, model: string | undefined): Decision {
  if (!isDefaultJudgeNoted(state, model))
    yield { type: 'DefaultJudgeChanged', data: { present: model !== undefined, model } };
}
