import { z } from 'zod';
import { LIMITS } from './limits.js';

const NAME_PATTERN = new RegExp(`^[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._-]{0,${LIMITS.nameLength - 1}}$`, 'u');

/** The name of a workspace, agent, queue or member. */
export const Name = z
  .string()
  .normalize('NFC')
  .regex(
    NAME_PATTERN,
    `A name is 1 to ${LIMITS.nameLength} letters, digits, ".", "_" or "-", and starts with a letter or digit`,
  );

/** Equal for names that differ only by case. Going through upper case also folds "ß" and the final sigma. */
export function foldCase(name: string): string {
  return name.toLowerCase().toUpperCase().toLowerCase().normalize('NFC');
}

/** Whatever follows the first dot, so that no typo there passes for a tool of the worker's own. */
export function isConnectorTool(tool: string): boolean {
  return /^\s*[\p{L}\p{N}_-]+\./u.test(tool);
}
