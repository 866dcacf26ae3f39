import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';

const Nanoseconds = z.string().regex(/^\d{1,20}$/, 'Expected nanoseconds since 1970, in digits');

export const SentSpans = z
  .array(
    z.object({
      spanId: z.string(),
      parentSpanId: z.string().optional(),
      name: z.string(),
      startTimeUnixNano: Nanoseconds,
      endTimeUnixNano: Nanoseconds,
      attributes: z.record(z.string(), z.unknown()),
      error: z.string().optional(),
    }),
  )
  .max(LIMITS.traceSpans)
  .describe(
    "OpenTelemetry's model and tool spans. They give the steps and usage that the run lacks, and are not kept.",
  );
