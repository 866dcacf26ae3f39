import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Mode } from '#libs/domain/agents/settings';
import { asOf, named } from '../../fields.js';
import { route } from '../../route.js';
import { Revision } from '../revisions/revisions.js';

export const Release = named('Release', {
  position: z.int().describe('The release was this at that position. A report of a run on it sends it back.'),
  mode: Mode,
  paused: z.boolean(),
  active: Revision,
  rollout: z
    .object({ id: z.string(), salt: z.string(), percent: z.number(), candidate: Revision })
    .nullable()
    .describe("A run gets the candidate if its unit's bucket is below 100 times the percent."),
});
export type Release = z.infer<typeof Release>;

const Seconds = z.preprocess(
  (value: unknown) => (typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value),
  z.number().min(0).max(LIMITS.waitSeconds),
) as z.ZodType<number, number>;

export const releaseRoutes = {
  getRelease: route('GET /agents/{agent}/release', {
    summary: 'Read all that an application needs to run an agent, or wait for it to change',
    description:
      'With `waitSeconds`, and the `ETag` as `If-None-Match`, you get 200 as soon as the release changes, and 304 ' +
      'when the time is up or the server stops. If the token is revoked, or loses its role or the agent, you get ' +
      '401, 403 or 404 at once. A wait wakes only for events that can change the release, so you may keep one ' +
      'open for each agent.\n\n' +
      'The tag follows from the revision and its hash, the mode, the pause, the rollout, and whether the ' +
      'configuration is withheld or erased. So it is the same on every node and after a restart, and a rollback ' +
      'brings the earlier tag back.',
    query: {
      waitSeconds: Seconds.optional().describe('How long to wait while If-None-Match matches. 0 by default.'),
      ...asOf,
    },
    raw: { ifNoneMatch: z.string().optional().describe('The ETag of the release that you have.') },
    answer: Release.nullable(),
  }),
};
