import type { Telling } from '#libs/domain/runs/told-calls';
import { toolUseIn } from './reader.js';

export interface Hasher {
  digest: (use: 'label', text: string) => string;
}

/** More different names than any agent has tools. An entry stays small whatever a model made up. */
const MOST_NAMES = 200;

/** A model wrote the name, so an entry holds only its keyed hash. */
export function hashToolName({ digest }: Hasher, called: string): string {
  return digest('label', `tool ${called}`).slice(0, 16);
}

export function tellingOf(keys: Hasher, steps: unknown[] = []): Telling {
  const { calls, firstUnread } = toolUseIn(steps);
  const counts = new Map<string, number>();
  for (const { name } of calls) counts.set(name, (counts.get(name) ?? 0) + 1);
  return {
    calls: [...counts]
      .slice(0, MOST_NAMES)
      .map(([called, count]) => ({ called, name: hashToolName(keys, called), count })),
    unread: firstUnread !== undefined || counts.size > MOST_NAMES || undefined,
  };
}
