import { z } from 'zod';
import { NoteError, parseWitnessKey } from '#libs/proofs/note-keys';
import { EndpointUrl } from './notice-settings.js';

const WitnessSettings = z.strictObject({
  url: EndpointUrl.transform((url) => `${url.replace(/\/*(add-checkpoint)?$/, '')}/add-checkpoint`).describe(
    "The witness's address.",
  ),
  key: z
    .string()
    .transform((text, context) => {
      try {
        return parseWitnessKey(text);
      } catch (error) {
        if (!(error instanceof NoteError)) throw error;
        context.addIssue(error.message.replace(/\.$/, ''));
        return z.NEVER;
      }
    })
    .describe('Its verifier key, which its operator gives you.'),
});
export type WitnessSettings = z.infer<typeof WitnessSettings>;

/** `witnesses` in the operator's file. */
export const WitnessList = z
  .array(WitnessSettings)
  .refine((all) => new Set(all.map(({ key }) => key.name)).size === all.length, {
    error: 'Two of the keys have one name. List each witness once',
    when: ({ issues }) => issues.length === 0,
  });
