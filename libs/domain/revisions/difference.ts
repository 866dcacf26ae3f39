import { type CapabilityChange, capabilityChanges } from '#libs/configuration/capabilities';
import { diffConfigurations, type FieldChange } from '#libs/configuration/diff';
import type { Configuration } from '#libs/configuration/schema';
import { type Seal, Sealed } from '../sealed.js';

/** Something worked out from two configurations, once they are opened. `erased` stands in if either is gone. */
export function between<Result>(
  before: { config: Seal },
  after: { config: Seal },
  compare: (before: Configuration, after: Configuration) => Result,
  erased: Result,
): Sealed<Result> {
  return new Sealed([before.config, after.config], ([from, to]) =>
    from && to ? compare(from.value as Configuration, to.value as Configuration) : erased,
  );
}

/** Both are null where a configuration was erased, since an empty list would say that nothing changed. */
export function difference(
  before: { config: Seal },
  after: { config: Seal },
): { diff: Sealed<FieldChange[] | null>; capabilityChanges: Sealed<CapabilityChange[] | null> } {
  return {
    diff: between<FieldChange[] | null>(before, after, diffConfigurations, null),
    capabilityChanges: between<CapabilityChange[] | null>(before, after, capabilityChanges, null),
  };
}
