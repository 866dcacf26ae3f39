import { z } from 'zod';
import type { Manifest } from '#libs/configuration/candidate';
import { toolNamer } from '#libs/configuration/tool-names';
import type { RecordReader } from '../kernel/state.js';
import { catalogNames, effectIn, offersIn } from '../tools/catalog.js';
import { Effect } from '../tools/events.js';

export const ToldCalls = z.object({
  name: z.string().describe('The keyed hash of the name that the transcript gives.'),
  count: z.int(),
  tool: z.string().optional().describe('Where the revision or the catalog has it.'),
  effect: Effect.optional().describe('Where it is known.'),
});
export type ToldCalls = z.infer<typeof ToldCalls>;

/** What an event that adds to a transcript notes of it, so that runs can be counted and found without their text. */
export const toldFields = {
  told: z
    .array(ToldCalls)
    .nullable()
    .optional()
    .describe('The tool calls that its steps tell of. Null where an earlier version noted none.'),
  unread: z.literal(true).optional().describe('A step is of no known form, so there may be more calls.'),
};

/** The calls in some steps, by the name that they give. */
export interface Telling {
  calls: { called: string; name: string; count: number }[];
  unread?: true;
}

/** Model providers' own tools that only look things up. */
const BUILT_IN_READS = new Set(['web_search', 'web_fetch', 'file_search', 'tool_search']);

/** A catalog may have thousands of tools, and seldom changes. */
const catalogNamers = new WeakMap<object, (called: string) => string>();

/** The tool that a transcript's name means, if the revision or the catalog has it. */
export function toolMeant(state: RecordReader, { tools }: Manifest, called: string): string | undefined {
  const listed = toolNamer(tools)(called);
  if (tools.includes(listed)) return listed;
  const offers = offersIn(state);
  if (!catalogNamers.has(offers)) catalogNamers.set(offers, toolNamer(catalogNames(state)));
  const offered = catalogNamers.get(offers)!(called);
  if (effectIn(state, offered)) return offered;
  // An application that reaches a connector by itself knows its tools by their own names.
  const own = tools.filter((tool) => tool.endsWith(`.${called.replace(/^mcp__.+?__/, '')}`));
  return own.length === 1 ? own[0] : undefined;
}

/** Effects are the catalog's of this moment, as they are for a call through the gateway. */
export function noteTelling(
  state: RecordReader,
  manifest: Manifest,
  { calls, unread }: Telling,
  source: 'claimed' | 'reported',
): { told?: ToldCalls[]; unread?: true } {
  const told = calls.flatMap(({ called, name, count }) => {
    const tool = toolMeant(state, manifest, called);
    // The gateway turns down a tool that the revision does not list. Nothing holds a reported run to the list.
    if (source === 'claimed' && tool !== undefined && !manifest.tools.includes(tool)) return [];
    return { name, count, tool, effect: BUILT_IN_READS.has(called) ? 'read' : effectIn(state, tool ?? '') } as const;
  });
  return { told: told.length > 0 ? told : undefined, unread };
}
