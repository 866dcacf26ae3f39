import { z } from 'zod';
import { type Context, sealIfGiven } from './decision.js';
import { Seal } from './sealed.js';

export const LabelHashes = z
  .strictObject({
    conversation: z.string().optional(),
    user: z.string().optional(),
    tags: z.array(z.string()).optional(),
    traceId: z.string().optional(),
  })
  .describe('Keyed hashes of the sealed labels, by which runs are found.');
export type LabelHashes = z.infer<typeof LabelHashes>;

export const labelSeals = {
  conversation: Seal.optional(),
  user: Seal.optional(),
  tags: Seal.optional().describe('A list of tags.'),
  traceId: Seal.optional(),
  variables: Seal.optional().describe('Values by name.'),
};
export type LabelSeals = Partial<Record<keyof typeof labelSeals, Seal>>;

/** What a caller says about a run, beside its input. */
export interface Labels {
  conversation?: string;
  user?: string;
  tags?: string[];
  traceId?: string;
  variables?: Record<string, string>;
}

export interface HashedLabels extends Labels {
  hashes?: LabelHashes;
}

/** Labels as a record keeps them. */
export interface SealedLabels {
  hashes?: LabelHashes;
  seals: LabelSeals;
}

export type LabelKind = 'conversation' | 'user' | 'tag' | 'traceId';
interface Hasher {
  digest: (use: 'label', text: string) => string;
}

/** 128 bits, since a run may have many. */
export function hashLabel({ digest }: Hasher, kind: LabelKind, text: string): string {
  return digest('label', `${kind} ${text}`).slice(0, 32);
}

export function hashLabels(keys: Hasher, { conversation, user, traceId, variables, ...given }: Labels): HashedLabels {
  const tags = given.tags?.length ? [...new Set(given.tags)] : undefined;
  if ((conversation ?? user ?? tags ?? traceId) === undefined) return { variables };
  const hashes = {
    conversation: conversation && hashLabel(keys, 'conversation', conversation),
    user: user && hashLabel(keys, 'user', user),
    tags: tags?.map((tag) => hashLabel(keys, 'tag', tag)),
    traceId: traceId && hashLabel(keys, 'traceId', traceId),
  };
  return { conversation, user, tags, traceId, variables, hashes };
}

export function sealLabels(context: Context, labels: HashedLabels = {}): SealedLabels {
  const seals = {
    conversation: sealIfGiven(context, labels.conversation),
    user: sealIfGiven(context, labels.user),
    tags: sealIfGiven(context, labels.tags),
    traceId: sealIfGiven(context, labels.traceId),
    variables: sealIfGiven(context, labels.variables),
  };
  return { hashes: labels.hashes, seals };
}

/** Undefined if the event has none. */
export function labelsOf(event: { data: { labels?: LabelHashes }; seals: LabelSeals }): SealedLabels | undefined {
  const { conversation, user, tags, traceId, variables } = event.seals;
  const hashes = event.data.labels;
  return (hashes ?? variables) ? { hashes, seals: { conversation, user, tags, traceId, variables } } : undefined;
}
