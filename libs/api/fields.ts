import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { type Configuration, JsonObject } from '#libs/configuration/schema';

/** A whole number that may arrive as the text of a path or a query. Unlike z.coerce, it does not read "" as 0. */
export function wholeNumber(schema: z.ZodInt): z.ZodType<number, number> {
  const digitsAsNumber = (value: unknown): unknown =>
    typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return z.preprocess(digitsAsNumber, schema) as z.ZodType<number, number>;
}

/** A boolean that may arrive as the text of a query. */
export const Flag = z.preprocess(
  (value: unknown) => (value === 'true' || value === 'false' ? value === 'true' : value),
  z.boolean('Expected true or false'),
) as z.ZodType<boolean, boolean>;

export const Id = z.string().regex(/^[\w-]{1,128}$/, 'An id is letters, digits, "_" and "-"');
export const RevisionNumber = wholeNumber(z.int().min(1));
export const Position = wholeNumber(z.int().min(0));

/** Any RFC 3339 time, read as UTC. */
export const Time = z
  .string()
  .toUpperCase()
  .pipe(
    z.iso.datetime({
      offset: true,
      error: ({ input }) =>
        `${JSON.stringify(input)} is not an RFC 3339 time, such as 2027-01-04T09:30:00Z. In a query, write "+" as %2B`,
    }),
  )
  .transform((time) => new Date(time).toISOString())
  // Times are compared as text, which holds only for years of four digits.
  .refine((time) => /^\d/.test(time), 'In UTC, a time must fall in the years 0 to 9999')
  .meta({ format: 'date-time' });

export const Timestamp = z.string().meta({ format: 'date-time' });

export const asOf = {
  asOf: z
    .union([Position, Time], {
      error: ({ input }) =>
        `${JSON.stringify(input)} is neither a position nor an RFC 3339 time, such as 2027-01-04T09:30:00Z`,
    })
    .optional()
    .describe('Answer as of this position, inclusive, or this time.'),
};

export const paging = {
  limit: wholeNumber(z.int().min(1).max(LIMITS.pageItems))
    .optional()
    .describe(`${LIMITS.defaultPageItems} by default.`),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'Send the `next` of the page before')
    .optional(),
};

export const ordering = { order: z.enum(['asc', 'desc']).optional().describe('Oldest first by default.') };

/** An object that OpenAPI, and so a generated client, knows by this name. */
export function named<Shape extends z.ZodRawShape>(
  id: string,
  shape: Shape,
): z.ZodObject<z.core.util.Writeable<Shape>> {
  return z.object(shape).meta({ id });
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

/** Holds a value to the limits of size and depth. An issue marked `tooLarge` is answered with 413. */
export function bounded<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.check(({ value, issues }) => {
    if (nestsDeeperThan(value, LIMITS.valueDepth)) {
      issues.push({
        code: 'custom',
        input: value,
        message: `Nested deeper than the limit of ${LIMITS.valueDepth} levels`,
      });
    } else if (Buffer.byteLength(JSON.stringify(value) ?? '') > LIMITS.valueBytes) {
      issues.push({
        code: 'custom',
        input: value,
        message: `Larger than the limit of ${LIMITS.valueBytes / 1024} KiB`,
        params: { tooLarge: true },
      });
    }
  });
}

export const Payload = bounded(z.unknown()).describe('Any JSON.');

/** Only bounded here. The save checks its fields, so that one refusal can name every fault. */
export const SentConfiguration = bounded(JsonObject).meta({
  $ref: '#/components/schemas/Configuration',
}) as z.ZodType as z.ZodType<object, Configuration>;

export const ShortText = z.string().min(1).max(LIMITS.itemNameLength);
export const ReadHash = ShortText.describe("The revision's hash when you read it. A save since then gets 409.");
export const LongText = z.string().max(10_000);

export const Bytes = z.instanceof(Uint8Array).meta({ type: 'string', format: 'binary' }) as z.ZodType<
  Uint8Array,
  Uint8Array
>;

export const Action = z
  .object({ allowed: z.boolean(), reason: z.string().nullable().describe('Why not.') })
  .meta({ id: 'Action' })
  .describe('Whether your role and the state allow it. What you send with it can still be refused.');

export const replaces = RevisionNumber.optional().describe(
  "The active revision, which you mean to replace even if that undoes somebody else's change.",
);
export const ifActive = RevisionNumber.optional().describe(
  'The active revision that you saw. Unlike `replaces`, it lifts no refusal.',
);
