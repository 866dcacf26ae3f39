import { z } from 'zod';
import { named, Timestamp } from '../../fields.js';
import { route } from '../../route.js';

export const WitnessProblem = z.enum(['unreachable', 'unknown-log', 'refused', 'invalid-answer']);
export type WitnessProblem = z.infer<typeof WitnessProblem>;

export const Witness = named('Witness', {
  name: z.string(),
  key: z.string().describe('For `revline verify --witness`. Confirm it with the witness itself.'),
  size: z.int().describe('How many events it has cosigned for this node.'),
  behind: z.int().describe('How many events have come since.'),
  cosignedAt: Timestamp.nullable().describe("By the witness's clock."),
  checkpoint: z.string().nullable().describe('The last that it cosigned, with its cosignature.'),
  problem: z
    .object({ code: WitnessProblem, detail: z.string().describe('What happened, and what to do.') })
    .nullable()
    .describe('Why the last attempt failed.'),
});
export type Witness = z.infer<typeof Witness>;

const identity = {
  origin: z.string().describe('A witness must be given this and the verifier key.'),
  verifierKey: z.string(),
};

export const witnessRoutes = {
  getWitnesses: route('GET /witnesses', {
    summary: 'Say how far each witness has cosigned the log, as this node knows it',
    description: [
      'Each node keeps the last cosignatures in its `checkpoints/` folder. Backups and `migrate` leave them behind, and the witness cosigns again. In the first 2 seconds after a workspace opens, a read of them waits for that.',
      '',
      'After a problem, the server logs it once, and tries again with each change and within about a minute.',
      '',
      '| `problem.code` | Means |',
      '|---|---|',
      '| `unreachable` | The witness gave no answer in 5 seconds, or 429 or 5xx. |',
      '| `unknown-log` | It lacks this origin and key, or its `url` is wrong. |',
      '| `invalid-answer` | It broke the protocol, or signs with another key. Nothing of its answer is kept. |',
      '| `refused` | It has cosigned events that this log does not begin with. |',
    ].join('\n'),
    answer: named('Witnesses', {
      ...identity,
      mayChangeOrigin: z.boolean().describe('A restore is on record under this origin.'),
      witnesses: z.array(Witness),
    }),
  }),
  changeOrigin: route('POST /witnesses/origin', {
    summary: 'Give a restored log a new origin and verifier key, so that witnesses can take it up anew',
    answer: z.object(identity),
    status: 201,
  }),
};
