import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import type { EventVersion } from '#libs/domain/kernel/define-event';

/** A file for each release, with the shapes of the events that it knew. */
export const SHAPES = 'test/compatibility/shapes';

/** A digest of each version's schema, which leaves out descriptions and the order of fields. */
export function shapesOf(versions: Map<string, EventVersion[]>) {
  const digest = ({ data, seals }: EventVersion) => {
    const schema = z.toJSONSchema(z.object({ data, seals }), {
      unrepresentable: 'any',
      metadata: z.registry(),
      override: ({ jsonSchema }) => void jsonSchema.required?.sort(),
    });
    return hash('sha256', canonicalize(schema)!).slice(0, 16);
  };
  return Object.fromEntries(
    [...versions].flatMap(([type, each]) => each.map((version, at) => [`${type} ${at + 1}`, digest(version)])),
  );
}
