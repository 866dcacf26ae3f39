import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const VerdictSource = z.enum(['check', 'model', 'evaluator']);
export type VerdictSource = z.infer<typeof VerdictSource>;

/** The sources whose verdicts the server owes. */
export const Judge = VerdictSource.exclude(['evaluator']);
export type Judge = z.infer<typeof Judge>;

/** The piece that goes with verdicts, or with the failure to give them. */
export interface Reasons {
  model?: string;
  /** By criterion id. */
  reasons: Record<string, string>;
}

const ofRun = { run: z.string(), agent: z.string() };
const ofDraft = { agent: z.string(), revision: z.int() };
const reasons = Seal.describe('`{model, reasons}`, the reasons by criterion id.');
const retryAt = z.string().nullable().describe('Null if it is not tried again.');
const until = z.string().describe('No other node makes an attempt before this time.');

export const evaluationEvents = {
  RunEvaluated: defineEvent({
    about: 'A completed run got verdicts, each of which replaces any earlier one.',
    subject: 'run',
    data: {
      ...ofRun,
      revision: z.int(),
      source: VerdictSource,
      verdicts: z.array(
        z.object({
          criterion: z.string(),
          passed: z.boolean(),
          reasonHash: z.string().optional().describe("The keyed hash of an outside evaluator's reason."),
        }),
      ),
    },
    seals: { reasons: reasons.optional() },
  }),
  RunScored: defineEvent({
    about: 'A run got a score, which replaces any earlier one of that name.',
    subject: 'run',
    data: {
      ...ofRun,
      revision: z.int(),
      name: z.string(),
      value: z.union([z.number(), z.boolean()]),
      commentHash: z.string().optional().describe('The keyed hash of the comment.'),
    },
    seals: { comment: Seal.optional() },
  }),
  DefaultJudgeChanged: defineEvent({
    about: "The operator's file names another judge, or none, for the criteria that have none of their own.",
    data: { present: z.boolean() },
  }).nextVersion({
    data: { model: z.string().optional().describe('Missing where there is none.') },
    lift: (data) => data,
  }),
  JudgingStarted: defineEvent({
    about: 'A node is about to ask a model for verdicts.',
    subject: 'run',
    data: { ...ofRun, judge: Judge, until },
  }),
  JudgingFailed: defineEvent({
    about: 'A check or a model gave no verdict, so the run stays unjudged.',
    subject: 'run',
    data: { ...ofRun, judge: Judge, retryAt },
    seals: { reasons },
  }),
  JudgingRetried: defineEvent({
    about: 'The actor asked for another try at the verdicts that a check or a model failed to give.',
    subject: 'run',
    data: ofRun,
  }),
};

export const derivationEvents = {
  CriteriaRequested: defineEvent({
    about: "The actor asked a model to write criteria from a draft's instructions.",
    subject: 'agent',
    data: ofDraft,
    seals: { model: Seal },
  }),
  CriteriaDerivationStarted: defineEvent({
    about: 'A node is about to ask that model.',
    subject: 'agent',
    data: { ...ofDraft, until },
  }),
  CriteriaDerivationFailed: defineEvent({
    about: 'An attempt gave no criteria.',
    subject: 'agent',
    data: { ...ofDraft, retryAt },
    seals: { reason: Seal },
  }),
  CriteriaDerived: defineEvent({
    about: "The model's criteria were saved as this version of the draft.",
    subject: 'agent',
    data: { ...ofDraft, version: z.int() },
  }),
};
