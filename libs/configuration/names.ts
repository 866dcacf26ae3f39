import { z } from 'zod';
import { LIMITS } from './limits.js';

const NAME_PATTERN = new RegExp(`^[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._-]{0,${LIMITS.nameLength - 1}}$`, 'u');

const NAME_RULE = `A name is 1 to ${LIMITS.nameLength} letters, digits, ".", "_" or "-", and starts with a letter or digit`;

/** The most UTF-16 units that NFC joins into one character. */
const LONGEST_DECOMPOSITION = 4;

/** Text in NFC. Normalising a run of combining marks takes quadratic time, so the length is checked first. */
export function normalText(characters: number, error = `Longer than ${characters} characters`): z.ZodString {
  return z
    .string()
    .refine((text) => text.length <= characters * LONGEST_DECOMPOSITION, { error, abort: true })
    .normalize('NFC');
}

/** The name of a workspace, agent, queue or member. Its pattern stays out of JSON Schema, where few readers know `\p`. */
export const Name = normalText(LIMITS.nameLength, NAME_RULE)
  .refine((name) => NAME_PATTERN.test(name), NAME_RULE)
  .meta({ minLength: 1, maxLength: LIMITS.nameLength });

/** Whether a connector, provider or channel of the operator's may be used there. Each serves `default`. */
export function serves({ workspaces }: { workspaces: string[] }, workspace: string): boolean {
  return workspace === 'default' || workspaces.includes(workspace);
}

/** Equal for names that differ only by case. Going through upper case also folds "ß" and the final sigma. */
export function foldCase(name: string): string {
  return name.toLowerCase().toUpperCase().toLowerCase().normalize('NFC');
}

/** Whatever follows the first dot, so that no typo there passes for a tool of the worker's own. */
export function isConnectorTool(tool: string): boolean {
  return /^\s*[\p{L}\p{N}_-]+\./u.test(tool);
}
