import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from '@jest/globals';

const folder = join(process.cwd(), '..', 'shared', 'data');

/** A path in the public data sets, which lie beside the repository and are no part of it. */
export const sharedData = (...path: string[]) => join(folder, ...path);

/** `describe`, skipped with a notice where the data sets are absent. Read them inside tests or hooks only. */
export function describeWithSharedData(name: string, body: () => void) {
  if (existsSync(folder)) return describe(name, body);
  process.stderr.write(`Skipped, because ../shared/data is absent: ${name}\n`);
  return describe.skip(name, body);
}
