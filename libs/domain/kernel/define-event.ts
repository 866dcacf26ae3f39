import { z } from 'zod';

type Shape = Record<string, z.ZodType>;
type Empty = Record<never, never>;
type Fields<Of extends Shape> = z.ZodObject<Of, z.core.$strict>;
type Extended<Before extends Shape, Changes extends Shape> = Omit<Before, keyof Changes> & Changes;

export interface EventVersion {
  data: z.ZodType;
  seals: z.ZodType;
  /** Turns its `data` into that of the next version. The latest has none. */
  lift?(data: object): object;
}

/** `data` and `seals` are those of the latest version, which is the one that decisions write and folds see. */
export interface EventDefinition<Data extends Shape, Seals extends Shape, EarlierData = never> {
  /** One sentence for the event catalogue. */
  about: string;
  /** The field of `data` that names what the event is about: "agent" gives "agent/invoices". Else the workspace. */
  subject?: string;
  data: Fields<Data>;
  seals: Fields<Seals>;
  /** The versions before it, from 1 on. */
  earlier: EventVersion[];
  /** Never set: it carries the type. */
  earlierData?: EarlierData;
  /** Adds or replaces fields. A released version never changes, since an older node would skip what it gained. */
  nextVersion<NewData extends Shape = Empty, NewSeals extends Shape = Empty>(next: {
    data?: NewData;
    seals?: NewSeals;
    lift: (data: z.infer<Fields<Data>>) => z.infer<Fields<NoInfer<Extended<Data, NewData>>>>;
  }): EventDefinition<Extended<Data, NewData>, Extended<Seals, NewSeals>, EarlierData | z.infer<Fields<Data>>>;
}

/** `data` holds structure only. Whatever a person, a model or another system wrote goes into `seals`. */
export function defineEvent<Data extends Shape, Seals extends Shape = Empty>(
  { about, subject, ...shapes }: { about: string; subject?: keyof Data & string; data: Data; seals?: Seals },
  earlier: EventVersion[] = [],
): EventDefinition<Data, Seals> {
  const [data, seals] = [z.strictObject(shapes.data), z.strictObject(shapes.seals ?? ({} as Seals))];
  return {
    about,
    subject,
    data,
    seals,
    earlier,
    nextVersion({ lift, ...next }) {
      const changed = { data: { ...shapes.data, ...next.data }, seals: { ...shapes.seals, ...next.seals } };
      return defineEvent({ about, subject, ...changed }, [...earlier, { data, seals, lift }]) as never;
    },
  };
}
