import { z } from 'zod';

/** Every event's definition, by its type. The list of all events fills it in, so that the kernel imports no slice. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface EventDefinitions {}

export type EventType = keyof EventDefinitions;

/** What every entry has, whatever its type. */
export const Envelope = z.object({
  workspace: z.string().describe('The workspace whose log it is in.'),
  position: z.int().describe('Its place in the log, counted from 0 with no gaps.'),
  version: z.int().describe("The version of its type's shape."),
  time: z.string().describe('UTC, to the millisecond. It never runs backwards in a log.'),
  clock: z.string().optional().describe("What the server's clock said, where `time` had to differ from it."),
  actor: z.string().describe('A member, or a part of Revline, whose name then begins with "@".'),
  via: z.literal('assistant').optional().describe("The member's assistant did it, through the MCP endpoint."),
  signedIn: z.literal(true).optional().describe('The member had signed in. Without it, they held a token.'),
  command: z
    .string()
    .describe('Shared by the events of one command. They are adjacent, and were written whole or not at all.'),
  subject: z.string().describe('A label for auditors, such as `agent/invoices`, `run/ID` or `workspace`.'),
  request: z
    .object({ key: z.string(), fingerprint: z.string(), outcome: z.unknown().optional() })
    .optional()
    .describe(
      'Only with an Idempotency-Key: keyed hashes of it and of the request, and the ids that a repeat is answered with.',
    ),
});
export type Envelope = z.infer<typeof Envelope>;

export type DataOf<Type extends EventType> = z.infer<EventDefinitions[Type]['data']>;
export type SealsOf<Type extends EventType> = z.infer<EventDefinitions[Type]['seals']>;

/** An entry of the log, lifted to its type's latest version. */
export type Event<Type extends EventType = EventType> = {
  [T in Type]: Envelope & { type: T; data: DataOf<T>; seals: SealsOf<T> };
}[Type];

/** An entry as it was written, in any version. */
export type Entry<Type extends EventType = EventType> = {
  [T in Type]: Omit<Event<T>, 'data'> & { data: DataOf<T> | NonNullable<EventDefinitions[T]['earlierData']> };
}[Type];

/** What a decision yields. The writer adds the envelope. */
export type NewEvent = {
  [T in EventType]: { type: T; data: DataOf<T> } & (Record<string, never> extends SealsOf<T>
    ? { seals?: SealsOf<T> }
    : { seals: SealsOf<T> });
}[EventType];
