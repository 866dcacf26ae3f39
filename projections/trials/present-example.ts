import type { TriedExample } from '#libs/api/routes/trials';
import { withAdded } from '#libs/domain/evaluations/state';
import { type Sealable, Sealed } from '#libs/domain/kernel/sealed';
import type { Example, Pair } from '#libs/domain/trials/state';
import type { Finding } from '#libs/statistics/trial';
import { presentAdded, type presentCriteria } from '#projections/evaluations/present-run';

type Criteria = ReturnType<typeof presentCriteria>;

function whoFailed({ base, candidate }: Pair = {}): TriedExample['failed'] {
  if (base?.outcome === 'failed') return candidate?.outcome === 'failed' ? 'both' : 'base';
  return candidate?.outcome === 'failed' ? 'candidate' : null;
}

export function presentExample(
  { index, run, criteria, seals }: Example,
  pairs: Pair[],
  { result, broke, fixed }: Finding,
  ofRevision: Criteria,
): Sealable<TriedExample> {
  const all = withAdded(ofRevision, presentAdded(criteria, seals.criteria));
  const named = (ids: string[]): Criteria => all.filter(({ id }) => ids.includes(id));
  const unnamed = run ?? `example ${index + 1}`;
  return {
    name: seals.name ? new Sealed([seals.name], ([piece]) => (piece?.value as string | undefined) ?? unnamed) : unnamed,
    result,
    run: run ?? null,
    broke: named(broke),
    fixed: named(fixed),
    failed: whoFailed(pairs[0]),
    rounds: pairs.map(({ base, candidate }) => ({ base: base?.run ?? null, candidate: candidate?.run ?? null })),
  };
}
