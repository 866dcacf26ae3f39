import type { RecordReader } from '../kernel/state.js';
import { criteriaOf, defaultJudge, type Evaluation, judgeOf, judgePercents } from './state.js';

type Pickable = Pick<Evaluation, 'run' | 'agent' | 'revision' | 'version' | 'production' | 'conversation'>;

/** From 0 up to 1: FNV-1a, and then MurmurHash3's finaliser, which spreads ids that differ only at their end. */
function drawFor(unit: string): number {
  let bits = 0x811c9dc5;
  for (let at = 0; at < unit.length; at++) bits = Math.imul(bits ^ unit.charCodeAt(at), 0x01000193);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * Whether `judgePercent` keeps a run that has just completed from a model that would judge it. The draw is a hash, so
 * every node and view makes the same one, and a conversation's runs share it.
 */
export function isLeftOut(state: RecordReader, run: Pickable): boolean {
  const percent = state.get(judgePercents, [run.agent]) ?? 100;
  if (percent === 100 || !run.production) return false;
  const hasDefaultJudge = state.get(defaultJudge, []) === true;
  if (!criteriaOf(state, run).some((criterion) => judgeOf(criterion, hasDefaultJudge) === 'model')) return false;
  return drawFor(run.conversation ?? run.run) >= percent / 100;
}
