import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { LabelHashes } from '../kernel/labels.js';
import { Seal } from '../kernel/sealed.js';

export const traceEvents = {
  SpansReceived: {
    ...defineEvent({
      about:
        'An OpenTelemetry exporter sent spans. The pieces `spans0`, `spans1` and so on hold those of each of `traces`.',
      data: {
        traces: z.array(
          z.strictObject({
            run: z.string().describe('The id that its run will have.'),
            agent: z.string(),
            revision: z.int(),
            spanIds: z.array(z.string()),
            bytes: z.int(),
            root: z.boolean().describe('A root is among these spans.'),
            labels: LabelHashes.optional(),
            startedAt: z.string().optional().describe('When the first of these spans started.'),
            textless: z.literal(true).optional().describe('They came late for an erasure, and hold only figures.'),
          }),
        ),
      },
    }),
    seals: z.record(z.string().regex(/^spans\d+$/), Seal),
  },
  TraceDropped: defineEvent({
    about: 'A trace makes no run: its application reports that run itself, or its root was erased.',
    subject: 'run',
    data: { run: z.string(), agent: z.string(), reason: z.enum(['reported', 'erased']) },
  }),
};
