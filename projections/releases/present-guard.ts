import type * as api from '#libs/api/routes/releases/guards';
import { measuresOf } from '#libs/domain/evaluations/totals';
import { type Sealable, type SealableFields, Sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import {
  baselineOf,
  describeRiseIn,
  type Group,
  type Guard,
  guardOf,
  isHeld,
  lookAt,
  type Progress,
  progressOf,
} from '#libs/domain/releases/guard-state';
import type { Look } from '#libs/statistics/evidence';

/** The smallest baseline from which the simulation shows a large rise to be caught. */
const SMALL_BASELINE = 30;

const RUNS: Record<Group, string> = { live: 'live runs', 'dry-run': 'dry runs', all: 'runs' };

function warningsOf(guard: Guard, group: Group): api.Guard['warnings'] {
  const { revision, against, criteria } = guard;
  const baseline = baselineOf(guard, group);
  const warnings: api.Guard['warnings'] = [];
  const runs = baseline.issues.trials || baseline.failures.trials;
  if (criteria.length === 0) {
    const detail = `Revisions ${against} and ${revision} have no criteria in common, so the guard cannot watch issues.`;
    warnings.push({ code: 'no-criteria', detail });
  }
  if (runs === 0) {
    const detail = `Revision ${against} has no ${RUNS[group]} to serve as a baseline, so the guard cannot act on ${RUNS[group]}.`;
    warnings.push({ code: 'no-baseline', detail });
  } else if (criteria.length > 0 && baseline.issues.trials === 0) {
    const detail = `Revision ${against} has no evaluated ${RUNS[group]} to serve as a baseline, so the guard watches only failures.`;
    warnings.push({ code: 'no-baseline', detail });
  } else if (runs < SMALL_BASELINE) {
    const detail = `With a baseline of ${runs}, fewer than ${SMALL_BASELINE} ${RUNS[group]}, the guard can catch only a very large rise.`;
    warnings.push({ code: 'small-baseline', detail });
  }
  return warnings;
}

function seenBy({ end }: Guard, progress: Progress, group: Group, look: Look): string {
  if (progress.rise && isHeld(progress) && end?.status !== 'rolled-back')
    return `Late verdicts show a rise in ${RUNS[group]}${end ? '' : ', and it waits up to ten minutes for the others'}.`;
  if (progress.rise) return describeRiseIn(progress.rise);
  const blind = progress.judgesNone ? ' With judgePercent at 0, it can see only failures.' : '';
  if (look.verdict === 'no-clear-rise') return `It has seen no clear rise in ${RUNS[group]}.${blind}`;
  return `It has no ${RUNS[group]} to compare${end ? '' : ' yet'}.`;
}

function summaryOf({ revision, against, end }: Guard, seen: string): Sealable<string> {
  switch (end?.status) {
    case undefined:
      return `The guard watches revision ${revision} against revision ${against}. ${seen}`;
    case 'rolled-back':
      return `The guard rolled back from revision ${revision} to revision ${against}. ${seen}`;
    case 'superseded':
      return `The guard ended when another revision than ${revision} became active. ${seen}`;
    case 'completed':
      return `The guard has watched all the runs that it was armed for. ${seen}`;
    case 'disarmed':
      return `The guard was disarmed. ${seen}`;
    case 'rollback-refused':
      return new Sealed(end.reason ? [end.reason] : [], ([reason]) =>
        [seen, `The guard's rollback to revision ${against} was refused.`, reason?.value as string | undefined]
          .join(' ')
          .trim(),
      );
  }
}

export function presentGuard(state: RecordReader, guard: Guard): SealableFields<api.Guard> {
  const { agent, revision, against, runs, criteria, armedBy, armedAt, end } = guard;
  const progress = progressOf(state, guard);
  const { rise, tallies, line, passedOver, leftOut } = progress;
  const group = rise?.group ?? guard.mode ?? 'all';
  const look = lookAt(guard, progress, group);
  return {
    agent,
    revision,
    against,
    status: end?.status ?? 'watching',
    verdict: look.verdict,
    summary: summaryOf(guard, seenBy(guard, progress, group, look)),
    warnings: warningsOf(guard, group),
    runs,
    commonCriteria: criteria.map(({ id }) => id),
    mode: group === 'all' ? null : group,
    baseline: baselineOf(guard, group),
    candidate: measuresOf(tallies[group] ?? {}, criteria),
    waiting: line.joined - line.taken,
    passedOver,
    leftOut,
    evidence: look.verdict === 'insufficient-data' ? null : look.evidence,
    armedBy,
    armedAt,
    endedAt: end?.at ?? null,
    needsAttention: guard.unheeded ?? false,
  };
}

/** The part of a release's answer that says what guards the revision, where a guard was asked for. */
export function presentArmed(
  state: RecordReader,
  { agent, guard: wanted }: { agent: string; guard?: api.GuardRequest },
  revision: number | undefined,
): { guard?: Sealable<api.Guard> } {
  const guard = wanted && revision && guardOf(state, agent, revision);
  return guard ? { guard: presentGuard(state, guard) } : {};
}
