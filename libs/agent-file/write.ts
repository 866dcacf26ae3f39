import { Document, type Scalar, visit } from 'yaml';
import { normalise } from '#libs/configuration/normalise';
import { Configuration } from '#libs/configuration/schema';
import { unicodeEscape } from './error.js';
import { isKept } from './keys.js';
import { AGENT_FILE_BYTES } from './text.js';

/** What JSON leaves unescaped, but some YAML readers refuse or take for a line end. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Lines that start with text and hold no control character or trailing space read the same in every block. */
const FITS_A_BLOCK = /^\S(?![^]*(?:[^\P{Cc}\n]|[^\S\n](?:\n|$)))/u;

/** Markdown with YAML front matter, which `readAgentFile` reads back as the same configuration. */
export function writeAgentFile(name: string, config: Configuration): string {
  // Reading turns CR into LF and refuses NUL, so only a quoted key can carry them.
  const body = /[\r\0]/.test(config.instructions) ? '' : config.instructions;
  const fields = frontMatterOf(name, config, body === '');
  const file = `---\n${asYaml(fields)}---\n${body}`;
  if (Buffer.byteLength(file) <= AGENT_FILE_BYTES) return file;
  // Indentation can multiply the size of a deep value. JSON is YAML too, and has none.
  return `---\n${JSON.stringify(Object.fromEntries(fields))}\n---\n${body}`;
}

function frontMatterOf(name: string, config: Configuration, withInstructions: boolean): Map<string, unknown> {
  const { instructions, extra = {}, ...normal } = normalise(config);
  const own: Record<string, unknown> = {
    ...normal,
    criteria: normal.criteria && config.criteria?.map(({ id, ...criterion }) => criterion),
  };
  const fields = new Map<string, unknown>([['name', name]]);
  for (const key of Object.keys(Configuration.shape)) if (own[key] !== undefined) fields.set(key, own[key]);

  const colliding: [string, unknown][] = [];
  for (const [key, value] of Object.entries(extra)) {
    if (isKept(key, value) && !fields.has(key)) fields.set(key, value);
    else colliding.push([key, value]);
  }
  if (colliding.length > 0) fields.set('extra', Object.fromEntries(colliding));
  if (withInstructions) fields.set('instructions', instructions);
  return fields;
}

function asYaml(fields: Map<string, unknown>): string {
  // Other products read YAML 1.1, where an unquoted `no` or `2024-01-01` is not text.
  const document = new Document(fields, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value === 'string') node.type = styleOf(node.value, role === 'key');
    },
  });
  const yaml = document.toString({ doubleQuotedAsJSON: true, lineWidth: 0, singleQuote: false });
  return yaml.replace(UNPRINTABLE, unicodeEscape);
}

/** The library still quotes plain text that would read as something else. */
function styleOf(text: string, isKey: boolean): Scalar.Type {
  if (text.search(UNPRINTABLE) >= 0 || text === '<<' || !FITS_A_BLOCK.test(text)) return 'QUOTE_DOUBLE';
  if (!text.includes('\n')) return 'PLAIN';
  return isKey ? 'QUOTE_DOUBLE' : 'BLOCK_LITERAL';
}
