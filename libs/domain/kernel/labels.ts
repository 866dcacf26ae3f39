import { z } from 'zod';
import type { Context } from './decision.js';
import { isErased } from './erased.js';
import { Seal } from './sealed.js';
import type { RecordReader } from './state.js';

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

/** What an event gains in order to hold labels. */
export const labelFields = { data: { labels: LabelHashes.optional() }, seals: labelSeals };

/** What a caller says about a run, beside its input. In a change, null takes one away. */
export interface Labels {
  conversation?: string | null;
  user?: string | null;
  tags?: string[] | null;
  traceId?: string | null;
  variables?: Record<string, string> | null;
}

const LABEL_NAMES = Object.keys(labelSeals) as (keyof Labels)[];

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
  // OpenTelemetry's ids are hex digits, in either case.
  return digest('label', `${kind} ${kind === 'traceId' ? text.toLowerCase() : text}`).slice(0, 32);
}

export function hashLabels(keys: Hasher, given: Labels): HashedLabels {
  const { conversation, user, traceId, variables } = given;
  const tags = given.tags && (given.tags.length > 0 ? [...new Set(given.tags)] : null);
  const hashOf = (kind: LabelKind, text?: string | null): string | undefined =>
    text ? hashLabel(keys, kind, text) : undefined;
  const hashes =
    (conversation ?? user ?? tags ?? traceId)
      ? {
          conversation: hashOf('conversation', conversation),
          user: hashOf('user', user),
          tags: tags?.map((tag) => hashLabel(keys, 'tag', tag)),
          traceId: hashOf('traceId', traceId),
        }
      : undefined;
  return { conversation, user, tags, traceId, variables, hashes };
}

/** Gathers the labels among a request's fields under one. */
export function withLabels<Request extends Labels>(
  keys: Hasher,
  request: Request,
): Omit<Request, keyof Labels> & { labels: HashedLabels } {
  const { conversation, user, tags, traceId, variables, ...others } = request;
  return Object.assign(others, { labels: hashLabels(keys, request) });
}

export function sealLabels(context: Context, labels: HashedLabels = {}): SealedLabels {
  const seals: LabelSeals = {};
  for (const name of LABEL_NAMES) if (labels[name]) seals[name] = context.seal(labels[name]);
  return { hashes: labels.hashes, seals };
}

/** Undefined if the event has none. */
export function labelsOf(event: { data: { labels?: LabelHashes }; seals: LabelSeals }): SealedLabels | undefined {
  const { conversation, user, tags, traceId, variables } = event.seals;
  const hashes = event.data.labels;
  return (hashes ?? variables) ? { hashes, seals: { conversation, user, tags, traceId, variables } } : undefined;
}

export function isAnyGiven(changes: HashedLabels = {}): boolean {
  return LABEL_NAMES.some((name) => changes[name] !== undefined);
}

/** Those that the changes leave out stay as they are. */
export function relabel(context: Context, current: SealedLabels | undefined, changes: HashedLabels = {}): SealedLabels {
  const kept = only(current, (name) => changes[name] === undefined);
  const added = only(sealLabels(context, changes), () => true);
  return {
    hashes: (kept.hashes ?? added.hashes) && { ...kept.hashes, ...added.hashes },
    seals: { ...kept.seals, ...added.seals },
  };
}

/** What a new run takes over from its case. */
export function unerased(state: RecordReader, labels: SealedLabels | undefined): SealedLabels {
  return only(labels, (_name, seal) => !isErased(state, seal));
}

function only(labels: SealedLabels | undefined, keeps: (name: keyof Labels, seal: Seal) => boolean): SealedLabels {
  const kept: SealedLabels = { seals: {} };
  for (const name of LABEL_NAMES) {
    const seal = labels?.seals[name];
    if (seal === undefined || !keeps(name, seal)) continue;
    kept.seals[name] = seal;
    if (name !== 'variables') kept.hashes = { ...kept.hashes, [name]: labels?.hashes?.[name] };
  }
  return kept;
}
