import { structuredPatch } from 'diff/lib/patch/create.js';
import { z } from 'zod';
import { normalise, sameValue } from './normalise.js';
import { Configuration } from './schema.js';

export const FieldChange = z
  .object({
    field: Configuration.keyof(),
    before: z.unknown().describe('Null where the field was missing.'),
    after: z.unknown(),
    patch: z.string().describe('Unified diff hunks of the text, or of the field as indented JSON.'),
    cut: z
      .enum(['values', 'patch'])
      .optional()
      .describe(
        'Only where an answer holds many diffs. "values": `before` and `after` are left out. "patch": so is the end of the patch.',
      ),
  })
  .meta({ id: 'FieldChange' });
export type FieldChange = z.infer<typeof FieldChange>;

/** A minimal diff may cost its edits times the lines of both texts, so none is sought past this many edits. */
export function mostEdits(lines: number): number {
  return Math.min(1000, Math.floor(40_000_000 / lines));
}

export function changedFields(before: Configuration, after: Configuration): (keyof Configuration)[] {
  const [from, to] = [normalise(before), normalise(after)];
  return FieldChange.shape.field.options.filter((field) => !sameValue(from[field], to[field]));
}

export function diffConfigurations(before: Configuration, after: Configuration): FieldChange[] {
  return changedFields(before, after).map((field) => ({
    field,
    before: before[field] ?? null,
    after: after[field] ?? null,
    patch: patchBetween(asText(before[field]), asText(after[field])),
  }));
}

function asText(value: unknown): string {
  if (value === undefined) return '';
  return `${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}\n`;
}

function lineEndsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function patchBetween(before: string, after: string): string {
  const maxEditLength = mostEdits(1 + lineEndsIn(before) + lineEndsIn(after));
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength });
  return (patch?.hunks ?? [replacement(before, after)])
    .map(
      (hunk) =>
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}\n`,
    )
    .join('');
}

function replacement(
  before: string,
  after: string,
): Record<`${'old' | 'new'}${'Start' | 'Lines'}`, number> & { lines: string[] } {
  const marked = (text: string, mark: string): string[] =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => mark + line);
  const [removed, added] = [marked(before, '-'), marked(after, '+')];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: removed.concat(added) };
}
