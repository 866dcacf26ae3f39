import { z } from 'zod';
import { Mode } from '#libs/domain/agents/settings';
import { Timestamp } from '../fields.js';

/** The fields that a schedule and a trigger share. */
export const wired = {
  id: z.string(),
  agent: z.string(),
  version: z.int().describe('Its ETag. It rises with each change, whoever makes it.'),
  createdBy: z.string(),
  createdAt: Timestamp,
};

const ifMatch = z.string().min(1).describe('The ETag that you read, or that version.');
export const fromFreshCopy = { raw: { ifMatch } };
export const maybeFromFreshCopy = { raw: { ifMatch: ifMatch.optional() } };

export const TriggerEffects = z.object({
  triggersDisabled: z.array(z.string()).describe('Switched off, since the revision does not consume their queue.'),
  triggersToEnable: z
    .array(z.string())
    .describe('An earlier activation switched them off. They stay off, and could be enabled again.'),
});
export type TriggerEffects = z.infer<typeof TriggerEffects>;

export const WiringPreview = z.object({
  waitingCases: z
    .int()
    .describe("Pending or postponed in the queue of the agent's case trigger, if that goes on taking them."),
  nextTicks: z
    .array(z.object({ schedule: z.string(), time: Timestamp }))
    .describe('Of up to 1,000 schedules, soonest first.'),
  ...TriggerEffects.shape,
  triggersStayingOff: z.array(z.string()),
});
export type WiringPreview = z.infer<typeof WiringPreview>;

export const ReleasePreview = z.object({
  mode: Mode.describe('Of the agent that it would change.'),
  unacknowledged: z.array(z.string()).describe('The destructive tools that must be acknowledged first.'),
  orphanedQueue: z.string().nullable().describe('The queue whose trigger would be switched off.'),
  reviewRequired: z.boolean().describe('It cannot become active until it is approved.'),
});
export type ReleasePreview = z.infer<typeof ReleasePreview>;
