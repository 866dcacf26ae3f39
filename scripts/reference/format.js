import { readFileSync } from 'node:fs';
import { LoggedEvent } from '#libs/api/routes/audit/events';
import { RunProofs, Witnessed } from '#libs/verify/export-format';
import { rowsOf } from './events.js';
import { code, table } from './markdown.js';

const fieldTable = (schema) => table(['Field', 'Type', 'Notes'], rowsOf(schema));

/** Each string of a declaration, with the comment above it. */
function commented(file, declaration) {
  const [body] = new RegExp(`${declaration} =[^]+?;\n`).exec(readFileSync(file, 'utf8'));
  return [...body.matchAll(/(?:\/\*\* (.+) \*\/)?\n +(?:\||\w+:) '(.+)'/g)].map(([, comment, name]) => {
    if (!comment) throw new Error(`In ${file}, ${name} needs a comment of one line above it.`);
    return [code(name), comment];
  });
}

export const formatPage = () => [
  '# Tables of the stored format',
  '[The stored format](../stored-format.md) explains these.',
  '## Entries',
  fieldTable(LoggedEvent.shape.entry),
  '## Keys',
  table(['Use', 'Its key'], commented('libs/keys/keys.ts', 'KeyUse')),
  '## Exports',
  table(['File', 'Holds'], commented('libs/verify/export-format.ts', 'EXPORT_FILES')),
  '### proofs.json',
  fieldTable(RunProofs),
  '### witnessed.json',
  fieldTable(Witnessed),
];
