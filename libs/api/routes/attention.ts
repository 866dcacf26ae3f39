import { z } from 'zod';
import { asOf, named, Timestamp } from '../fields.js';
import { route } from '../route.js';

/** The most pressing first. */
export const AttentionKind = z.enum([
  'rollback-refused',
  'rolled-back',
  'rollout-waits',
  'rollout-stopped',
  'unknown-write',
  'approval',
  'held-cases',
  'trigger-off',
  'review',
  'proposal',
]);
export type AttentionKind = z.infer<typeof AttentionKind>;

export const AttentionItem = named('AttentionItem', {
  kind: AttentionKind,
  id: z.string().describe('Of the call, approval, trigger or proposal; the queue; or the number of the revision.'),
  agent: z.string().nullable().describe('Null for held cases, which belong to their queue.'),
  run: z.string().optional().describe('Of a write or an approval.'),
  summary: z.string(),
  since: Timestamp.nullable().describe('Null for held cases.'),
  mayAct: z.boolean().describe('Whether the caller may deal with it.'),
});
export type AttentionItem = z.infer<typeof AttentionItem>;

export const attentionRoutes = {
  getAttention: route('GET /attention', {
    summary: 'List what needs a person, the most pressing kind first',
    query: asOf,
    answer: named('Attention', {
      items: z.array(AttentionItem),
      incomplete: z.array(AttentionKind).describe('The kinds of which only the oldest 1,000 were looked at.'),
    }),
  }),
};
