import { z } from 'zod';

export interface EventDefinition<Data extends z.ZodType = z.ZodType, Seals extends z.ZodType = z.ZodType> {
  /** One sentence for the event catalogue. */
  about: string;
  version: number;
  /** The field of `data` that names what the event is about: "agent" gives "agent/invoices". Else the workspace. */
  subject: string | undefined;
  data: Data;
  seals: Seals;
}

type Shape = Record<string, z.ZodType>;

/** `data` holds structure only. Whatever a person, a model or another system wrote goes into `seals`. */
export function defineEvent<Data extends Shape, Seals extends Shape = Record<never, never>>(definition: {
  about: string;
  subject?: keyof Data & string;
  data: Data;
  seals?: Seals;
}): EventDefinition<z.ZodObject<Data, z.core.$strict>, z.ZodObject<Seals, z.core.$strict>> {
  const { about, subject, data, seals = {} as Seals } = definition;
  return { about, version: 1, subject, data: z.strictObject(data), seals: z.strictObject(seals) };
}
