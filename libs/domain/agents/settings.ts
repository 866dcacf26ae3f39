import { z } from 'zod';
import { RetentionDays } from '../workspace/events.js';

export const Mode = z.enum(['dry-run', 'live']);
export type Mode = z.infer<typeof Mode>;

export function otherMode(mode: Mode): Mode {
  return mode === 'live' ? 'dry-run' : 'live';
}

export const Settings = z.object({
  concurrency: z
    .int()
    .min(1)
    .max(1_000_000)
    .nullable()
    .describe('The most production runs in flight. Null is no limit.'),
  patienceSeconds: z
    .int()
    .min(1)
    .max(365 * 86_400)
    .describe(
      'How long a run may wait, pauses and downtime aside, before it expires. A change holds for the runs that ' +
        'already wait.',
    ),
  recordFixtures: z.boolean().describe("Consent to keep connectors' replies, from which a replay can be served."),
  assistantAccess: z.boolean().describe("Whether members' assistants may reach the agent through the MCP endpoint."),
  judgePercent: z
    .number()
    .min(0)
    .max(100)
    .describe('The share of production conversations or runs that a model judges.'),
  retainRunContentDays: RetentionDays.describe("Its own period, in place of the policy's. Only an admin sets it."),
  legalHold: z.boolean().describe('Its runs are erased neither by age nor by person. Only an admin sets it.'),
});
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS: Settings = {
  concurrency: null,
  patienceSeconds: 3600,
  recordFixtures: false,
  assistantAccess: false,
  judgePercent: 100,
  retainRunContentDays: null,
  legalHold: false,
};
