import type * as api from '#libs/api/routes/guards';
import { measuresOf } from '#libs/domain/evaluations/totals';
import { type Guard, progressOf } from '#libs/domain/guards/state';
import { type Sealable, Sealed } from '#libs/domain/sealed';
import type { RecordReader } from '#libs/domain/state';
import { describeRise, type GuardLook } from '#libs/statistics/guard';

/** The smallest baseline from which the simulation shows a large rise to be caught. */
const SMALL_BASELINE = 30;

function warningsOf({ revision, against, criteria, baseline }: Guard): api.Guard['warnings'] {
  const warnings: api.Guard['warnings'] = [];
  const runs = baseline.issues.trials || baseline.failures.trials;
  if (criteria.length === 0) {
    const detail = `Revisions ${against} and ${revision} have no criteria in common, so the guard cannot watch issues.`;
    warnings.push({ code: 'no-criteria', detail });
  }
  if (runs === 0) {
    const detail = `Revision ${against} has no runs to serve as a baseline, so the guard cannot act.`;
    warnings.push({ code: 'no-baseline', detail });
  } else if (criteria.length > 0 && baseline.issues.trials === 0) {
    const detail = `Revision ${against} has no evaluated runs to serve as a baseline, so the guard watches only failures.`;
    warnings.push({ code: 'no-baseline', detail });
  } else if (runs < SMALL_BASELINE) {
    const detail = `With a baseline of ${runs}, fewer than ${SMALL_BASELINE} runs, the guard can catch only a very large rise.`;
    warnings.push({ code: 'small-baseline', detail });
  }
  return warnings;
}

function summaryOf({ revision, against, end }: Guard, look: GuardLook): Sealable<string> {
  const seen =
    look.verdict === 'rise'
      ? describeRise(look.evidence)
      : look.verdict === 'no-clear-rise'
        ? 'It has seen no clear rise.'
        : `It has no runs to compare${end ? '' : ' yet'}.`;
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

export function presentGuard(state: RecordReader, guard: Guard): Sealable<api.Guard> {
  const { agent, revision, against, runs, criteria, baseline, armedBy, armedAt, end } = guard;
  const { look, tally, started, taken, passedOver } = progressOf(state, guard);
  return {
    agent,
    revision,
    against,
    status: end?.status ?? 'watching',
    verdict: look.verdict,
    summary: summaryOf(guard, look),
    warnings: warningsOf(guard),
    runs,
    commonCriteria: criteria.map(({ id }) => id),
    baseline,
    candidate: measuresOf(tally, criteria),
    waiting: started - taken,
    passedOver,
    evidence: look.verdict === 'insufficient-data' ? null : look.evidence,
    armedBy,
    armedAt,
    endedAt: end?.at ?? null,
  };
}
