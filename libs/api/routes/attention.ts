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
    description:
      '| `kind` | Is there when | Goes when |\n' +
      '|---|---|---|\n' +
      '| `rolled-back`, `rollback-refused` | A guard rolled back, or could not | Another revision becomes active, ' +
      'or an operator dismisses it |\n' +
      "| `rollout-waits` | A rollout's phase waits for a person, or it has a `hold` other than `no-data` and " +
      '`paused` | It goes on or ends |\n' +
      '| `rollout-stopped` | A rollout stopped by itself | The agent gets a new draft, rollout or active revision ' +
      '|\n' +
      '| `unknown-write` | A real write has an unknown outcome | It is settled |\n' +
      '| `approval` | A call waits for approval | It is decided, or its run ends |\n' +
      '| `held-cases` | A queue has held cases | They are reopened |\n' +
      '| `trigger-off` | An activation switched a trigger off | It is enabled or removed |\n' +
      '| `review` | Review is required, and a changed draft has no approval | It is approved or abandoned |\n' +
      '| `proposal` | A proposal asks, has failed, or waits for a decision | It is answered or decided |\n\n' +
      'A scoped token gets the items of its own agents and of their queues.',
    query: asOf,
    answer: named('Attention', {
      items: z.array(AttentionItem),
      incomplete: z.array(AttentionKind).describe('The kinds of which only the oldest 1,000 were looked at.'),
    }),
  }),
};
