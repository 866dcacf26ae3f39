import { abridgedCapabilities, abridgedDiff } from '#libs/configuration/abridged';
import { type CapabilityChange, capabilityChanges } from '#libs/configuration/capabilities';
import { diffConfigurations, type FieldChange } from '#libs/configuration/diff';
import { LIMITS } from '#libs/configuration/limits';
import type { Configuration } from '#libs/configuration/schema';
import { capabilityChangesWithoutSource, diffWithoutSource } from '#libs/configuration/withheld';
import { type Piece, type Seal, Sealed } from '../kernel/sealed.js';

type Compare<Result> = (before: Configuration, after: Configuration) => Result;

/** Something worked out from two configurations, once they are opened. `erased` stands in if either is gone. */
export function between<Result>(
  before: { config: Seal },
  after: { config: Seal },
  compare: Compare<Result>,
  erased: Result,
  whenHidden?: Compare<Result>,
): Sealed<Result> {
  const opening =
    (by: Compare<Result>) =>
    ([from, to]: (Piece | undefined)[]) =>
      from && to ? by(from.value as Configuration, to.value as Configuration) : erased;
  return new Sealed([before.config, after.config], opening(compare), whenHidden && opening(whenHidden));
}

/** Both are null where a configuration was erased, since an empty list would say that nothing changed. */
export function difference(
  before: { config: Seal },
  after: { config: Seal },
): { diff: Sealed<FieldChange[] | null>; capabilityChanges: Sealed<CapabilityChange[] | null> } {
  return {
    diff: between<FieldChange[] | null>(before, after, diffConfigurations, null, diffWithoutSource),
    capabilityChanges: between<CapabilityChange[] | null>(
      before,
      after,
      capabilityChanges,
      null,
      capabilityChangesWithoutSource,
    ),
  };
}

/** One of so many that stand in the same answer, and share its room. */
export function differenceAmong(
  count: number,
  before: { config: Seal },
  after: { config: Seal },
): ReturnType<typeof difference> {
  const share = LIMITS.diffBytes / count;
  const { diff, capabilityChanges } = difference(before, after);
  return {
    diff: abridged(diff, (changes) => abridgedDiff(changes, share)),
    capabilityChanges: abridged(capabilityChanges, (changes) => abridgedCapabilities(changes, share / 4)),
  };
}

function abridged<List>(
  { seals, open, whenHidden }: Sealed<List | null>,
  abridge: (list: List) => List,
): Sealed<List | null> {
  const after = (opening: typeof open) => (pieces: (Piece | undefined)[]) => {
    const list = opening(pieces);
    return list && abridge(list);
  };
  return new Sealed(seals, after(open), whenHidden && after(whenHidden));
}
