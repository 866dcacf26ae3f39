import { countResults, type PairResult, type Trial } from '#libs/api/routes/evaluations';
import { LIMITS } from '#libs/configuration/limits';
import { criteriaOf, type Evaluation, evaluations } from '#libs/domain/evaluations/state';
import { commonCriteria } from '#libs/domain/evaluations/totals';
import type { RecordReader } from '#libs/domain/kernel/state';
import { findRevision, findVersion } from '#libs/domain/revisions/state';
import { findRun, isOpen, type Run } from '#libs/domain/runs/state';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { runList, runsView } from '#projections/runs/projection';
import { evaluationsView } from './projection.js';

type Pair = Trial['pairs'][number];
type Difference = Pick<Pair, 'result' | 'fixed' | 'broken'>;

function only(result: PairResult): Difference {
  return { result, fixed: [], broken: [] };
}

/** Anything that was right and is now wrong makes a pair broken, whatever else got better. */
function differenceOf(state: RecordReader, before: Evaluation | undefined, after: Evaluation | undefined): Difference {
  const [was, is] = [before?.end?.outcome, after?.end?.outcome];
  if (!before || !after || ![was, is].every((outcome) => outcome === 'completed' || outcome === 'failed'))
    return only('not-comparable');
  if (is === 'failed') return only(was === 'failed' ? 'unchanged' : 'broken');

  const criteria = criteriaOf(state, after);
  const common = commonCriteria(criteriaOf(state, before), criteria).map(({ id }) => id);
  const needed = was === 'failed' ? (criteria.length > 0 ? [after] : []) : common.length > 0 ? [before, after] : [];
  if (needed.some(({ missed }) => !missed)) return only('pending');
  if (was === 'failed') return only(after.missed?.length ? 'unchanged' : 'fixed');
  if (common.length === 0) return only('not-comparable');

  const missedOnlyBy = (one: Evaluation, other: Evaluation): string[] =>
    common.filter((id) => one.missed?.includes(id) && !other.missed?.includes(id));
  const [fixed, broken] = [missedOnlyBy(before, after), missedOnlyBy(after, before)];
  return { result: broken.length > 0 ? 'broken' : fixed.length > 0 ? 'fixed' : 'unchanged', fixed, broken };
}

function pairOf(state: RecordReader, original: Run, replay: Run): Pair {
  const side = ({ id, pin, status }: Run): Pair['replay'] => ({ run: id, revision: pin?.revision ?? null, status });
  const difference =
    isOpen(original) || isOpen(replay)
      ? only('pending')
      : differenceOf(state, state.get(evaluations, [original.id]), state.get(evaluations, [replay.id]));
  return { ...difference, original: side(original), replay: side(replay) };
}

export const trialQuery = queriesOn([revisionsView, evaluationsView, runsView], {
  getTrial({ views }, { agent, revision, version: wanted, after }) {
    const { version } = findVersion(views, findRevision(views, agent, revision), wanted);
    const where = { agent, revision, source: 'test' };
    const tests = views.list(runList, { where, after, descending: true, limit: LIMITS.pageItems + 1 });
    const latest = new Map<string, Run>();
    for (const { record: run } of tests.slice(0, LIMITS.pageItems).reverse()) {
      if (run.replayOf !== undefined && run.pin?.version === version) latest.set(run.replayOf, run);
    }
    const pairs = [...latest].map(([original, replay]) => pairOf(views, findRun(views, original), replay));
    return {
      revision,
      version,
      counts: countResults(pairs),
      pairs,
      truncated: tests.length > LIMITS.pageItems,
    };
  },
});
