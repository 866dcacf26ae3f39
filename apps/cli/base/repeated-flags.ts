import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import { UsageError } from './errors.js';

function keeps(earlier: unknown, later: unknown): boolean {
  const gathered = Array.isArray(earlier) && Array.isArray(later);
  return isDeepStrictEqual(earlier, gathered ? later.slice(0, earlier.length) : later);
}

/** Commander lets the last of a repeated flag win. Here a flag either gathers its values, or takes only one. */
export function refuseDroppedFlags(command: Command, given = new Map<string, unknown>()): void {
  for (const option of command.options) {
    const name = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const value: unknown = command.getOptionValue(name);
      if (given.has(name) && !keeps(given.get(name), value))
        throw new UsageError(`${option.long} was given more than once, and takes only one value.`);
      given.set(name, structuredClone(value));
    });
  }
  for (const inner of command.commands) refuseDroppedFlags(inner, given);
}
