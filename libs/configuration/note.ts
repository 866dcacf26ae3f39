import { capabilityChanges } from './capabilities.js';
import { changedFields } from './diff.js';
import type { Configuration } from './schema.js';

/** What a revision is called in the list. */
export interface Note {
  name: string;
  description: string;
}

export const FIRST_NOTE: Note = { name: 'First revision', description: 'The configuration that the agent began with.' };

/** A name and description from the diff. They quote none of its text, so erasing a configuration leaves no copy. */
export function suggestNote(before: Configuration, after: Configuration): Note {
  const fields = changedFields(before, after);
  if (fields.length === 0) return { name: 'No change', description: 'The same configuration as before.' };

  const capabilities = fields.some((field) => field !== 'instructions') ? capabilityChanges(before, after) : [];
  const sentences = fields.map((field) => {
    if (field === 'instructions') return `Instructions: ${lineCounts(before.instructions, after.instructions)}.`;
    const items = capabilities.filter((change) => change.field === field && change.item !== undefined);
    const counts = (['added', 'removed', 'changed'] as const).flatMap((kind) => {
      const count = items.filter(({ change }) => change === kind).length;
      return count > 0 ? [`${count} ${kind}`] : [];
    });
    return `${field.charAt(0).toUpperCase()}${field.slice(1)}: ${counts.join(', ') || 'changed'}.`;
  });
  const named = fields.length > 3 ? [...fields.slice(0, 2), `${fields.length - 2} more`] : [...fields];
  const last = named.pop() ?? '';
  return {
    name: `Change ${named.length > 0 ? `${named.join(', ')} and ` : ''}${last}`,
    description: sentences.join(' '),
  };
}

function lineCounts(before: string, after: string): string {
  const surplus = new Map<string, number>();
  const tally = (lines: string[], others: string[], by: number): void =>
    lines.forEach((line, index) => {
      // A line that kept its place cancels out, and comparing it takes a third of the time of hashing it.
      if (line !== others[index]) surplus.set(line, (surplus.get(line) ?? 0) + by);
    });
  const [from, to] = [before.split('\n'), after.split('\n')];
  tally(to, from, 1);
  tally(from, to, -1);
  let [added, removed] = [0, 0];
  for (const count of surplus.values()) {
    if (count > 0) added += count;
    else removed -= count;
  }
  return added + removed === 0 ? 'lines moved' : `${added} ${added === 1 ? 'line' : 'lines'} added, ${removed} removed`;
}
