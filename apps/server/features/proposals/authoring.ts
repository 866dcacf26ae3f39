import { z } from 'zod';
import { SentConfiguration } from '#libs/api/fields';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { Configuration, JsonObject } from '#libs/configuration/schema';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type Redactor, StrayMark } from '#libs/redaction/redactor';

/** A change as a model writes it. It names only what differs, so the rest cannot be lost in the copying. */
export const WrittenChange = z.strictObject({
  replace: z
    .array(z.strictObject({ find: z.string().min(1), with: z.string() }))
    .optional()
    .describe('Edits of the instructions, in order. Each `find` must occur exactly once.'),
  set: JsonObject.optional().describe(
    `Whole new values for fields of the configuration: ${Configuration.keyof().options.join(', ')}.`,
  ),
  remove: z.array(Configuration.keyof()).optional().describe('Fields to take out of the configuration.'),
});
export type WrittenChange = z.infer<typeof WrittenChange>;

function fault(message: string): Refusal {
  return new Refusal('invalid-configuration', message);
}

/** The whole configuration that a change comes to, with the real text wherever the model saw a mark. */
export async function writeOut(
  base: Configuration,
  { replace = [], set = {}, remove = [] }: WrittenChange,
  redactor: Redactor,
): Promise<object> {
  const written = { ...set };
  for (const [index, { find, with: replacement }] of replace.entries()) {
    const text = written.instructions ?? (await redactor.redact(base.instructions));
    const parts = typeof text === 'string' ? text.split(find) : [''];
    if (parts.length !== 2)
      throw fault(`replace[${index}].find occurs ${parts.length - 1} times in the instructions, and must occur once.`);
    written.instructions = parts.join(replacement);
  }
  const { error } = SentConfiguration.safeParse(written);
  if (error) throw fault(listFaults(faultsOf(error)));

  const config = new Map<string, unknown>(Object.entries(base));
  for (const [field, value] of Object.entries(written)) {
    try {
      config.set(field, redactor.restore(value, config.get(field)));
    } catch (error) {
      if (!(error instanceof StrayMark)) throw error;
      throw fault(`${field}: ${error.message} stands for no text of that field. Keep a mark where it is, or drop it.`);
    }
  }
  for (const field of remove) config.delete(field);
  const whole = SentConfiguration.safeParse(Object.fromEntries(config));
  if (whole.error) throw fault(listFaults(faultsOf(whole.error)));
  return whole.data;
}
