import { z } from 'zod';

export const Mode = z.enum(['dry-run', 'live']);
export type Mode = z.infer<typeof Mode>;

export const Settings = z.object({
  concurrency: z
    .int()
    .min(1)
    .max(1_000_000)
    .nullable()
    .describe('The most production runs in flight. Null is no limit.'),
});
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS: Settings = { concurrency: null };
