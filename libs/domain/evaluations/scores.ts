import { LIMITS } from '#libs/configuration/limits';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import { takesNoText } from '../runs/forgotten.js';
import { findRun } from '../runs/state.js';
import { evaluations, scoreNames } from './state.js';

export interface GivenScore {
  name: string;
  value: number | boolean;
  comment?: string;
  commentHash?: string;
}

/** A run may be scored while it is in flight. Its scores count once it has ended. */
export function* score(context: Context, run: string, { name, value, comment, commentHash }: GivenScore): Decision {
  const { state, actor } = context;
  const { source } = findRun(state, run);
  const evaluation = state.get(evaluations, [run]);
  if (!evaluation) {
    const is = source === 'internal' ? 'is internal' : 'has not started';
    throw new Refusal('run-not-completed', `Run ${run} ${is}. Only an agent's run that has started takes a score.`);
  }
  const { agent, revision, scores = [] } = evaluation;
  const standing = scores.find((each) => each.name === name);
  if (standing?.by === actor && standing.value === value && standing.commentHash === commentHash) return;

  const names = state.get(scoreNames, [agent, revision]) ?? [];
  if (names.length >= LIMITS.scoreNames && !names.includes(name)) {
    throw new Refusal(
      'invalid',
      `name: the runs of revision ${revision} have scores of ${LIMITS.scoreNames} names, which is the limit. Use one of those, and put what varies in the comment.`,
    );
  }
  yield {
    type: 'RunScored',
    data: { run, agent, revision, name, value, commentHash },
    seals: { comment: takesNoText(state, run) ? undefined : sealIfGiven(context, comment) },
  };
}
