import { type Document, isMap, isNode, isScalar } from 'yaml';
import { isJsonObject } from '#libs/configuration/json';
import { Fault } from './error.js';
import { quoteLooseDescription } from './loose-description.js';
import { lineAt } from './text.js';
import { parseYaml } from './yaml-document.js';
import { YamlValue } from './yaml-value.js';

/** The keys and values of front matter, or of a YAML or JSON file. */
export interface Fields {
  values: Record<string, unknown>;
  /** The line of the value at a path or, where there is none, of what would hold it. */
  lineOf: (path: PropertyKey[]) => number | undefined;
}

function repeatsKey({ contents }: Document.Parsed): boolean {
  return isMap(contents) && new Set(contents.items.map(({ key }) => String(key))).size < contents.items.length;
}

function offsetOf(document: Document.Parsed, path: PropertyKey[]): number | undefined {
  if (path.length === 0) return undefined;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) ? node.range?.[0] : offsetOf(document, path.slice(0, -1));
}

function fieldsOf(source: string, document: Document.Parsed | Fault): Fields {
  if (document instanceof Fault) throw document;
  const values = new YamlValue(source).of(document.contents) ?? {};
  if (!isJsonObject(values)) {
    const line = lineAt(source, document.contents?.range[0] ?? 0);
    throw new Fault('Expected keys with values, such as "model: sonnet".', line);
  }
  const lineOf = (path: PropertyKey[]): number | undefined => {
    const offset = offsetOf(document, path);
    return offset === undefined ? undefined : lineAt(source, offset);
  };
  return { values, lineOf };
}

/** Claude Code's files say `tools: *`, which to YAML is an alias with no name. */
const BARE_STAR = /^(tools:[ \t]+)(?:\*|\[\*\])(?=[ \t]*(?:#.*)?$)/m;

export function yamlFields(typed: string): Fields {
  const source = typed.replace(BARE_STAR, '$1"*"');
  const document = parseYaml(source);
  const mended = document instanceof Fault || repeatsKey(document) ? quoteLooseDescription(source) : undefined;
  return mended === undefined ? fieldsOf(source, document) : fieldsOf(mended, parseYaml(mended));
}

/** JSON.parse judges the syntax, but would drop a repeated key and round a long number, so YAML's parser reads it. */
export function jsonFields(source: string): Fields {
  try {
    JSON.parse(source);
  } catch (error) {
    const { message } = error as SyntaxError;
    const offset = /at position (\d+)/.exec(message)?.[1];
    const line = offset === undefined ? undefined : lineAt(source, Number(offset));
    throw new Fault(`The JSON is not valid: ${message.replace(/\s+/g, ' ')}.`, line);
  }
  return fieldsOf(source, parseYaml(source));
}
