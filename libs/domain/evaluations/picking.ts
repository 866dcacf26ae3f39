import { hash } from 'node:crypto';
import type { RecordReader } from '../kernel/state.js';
import { criteriaOf, defaultJudge, type Evaluation, judgeOf, judgePercents } from './state.js';

type Pickable = Pick<Evaluation, 'run' | 'agent' | 'revision' | 'version' | 'production' | 'conversation'>;

/**
 * Whether `judgePercent` keeps a run that has just completed from a model that would judge it. The draw is a hash, so
 * every node and view makes the same one, and a conversation's runs share it.
 */
export function isLeftOut(state: RecordReader, run: Pickable): boolean {
  const percent = state.get(judgePercents, [run.agent]) ?? 100;
  if (percent === 100 || !run.production) return false;
  const hasDefaultJudge = state.get(defaultJudge, []) === true;
  if (!criteriaOf(state, run).some((criterion) => judgeOf(criterion, hasDefaultJudge) === 'model')) return false;
  const draw = hash('sha256', `judge:${run.conversation ?? run.run}`, 'buffer').readUInt32BE() / 2 ** 32;
  return draw >= percent / 100;
}
