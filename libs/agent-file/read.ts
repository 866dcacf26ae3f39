import type { z } from 'zod';
import { isJsonObject } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { Configuration } from '#libs/configuration/schema';
import { Fault } from './error.js';
import { jsonFields, yamlFields, type Fields } from './fields.js';
import { type Format, formatOf, refuseCodeFence } from './format.js';
import { splitFrontMatter } from './front-matter.js';
import { isKept } from './keys.js';
import { textOf } from './text.js';
import { splitAtCommas } from './tool-list.js';

export interface AgentFile {
  name?: string;
  config: Configuration;
  /** The keys that went to `extra`: kept, but not acted on. */
  keptKeys: string[];
}

const NAME_LISTS = new Set(['tools', 'gates', 'queues']);
const FAULTS_SHOWN = 5;

/** Reads an agent file, whose path decides the format. Throws an AgentFileError that starts with the path. */
export function readAgentFile(bytes: Uint8Array, path: string): AgentFile {
  try {
    const text = textOf(bytes);
    if (text.trim() === '') throw new Fault('The file is empty. An agent needs instructions.');
    return agentFileOf(withNameAsTitle(fieldsIn(text, formatOf(path, text))));
  } catch (error) {
    throw error instanceof Fault ? error.in(path) : error;
  }
}

function fieldsIn(text: string, format: Format): Fields {
  refuseCodeFence(text, format);
  if (format === 'json') return jsonFields(text);
  if (format === 'yaml') return yamlFields(text);

  const { yaml, body } = splitFrontMatter(text);
  const { values, lineOf } = yamlFields(yaml);
  if (body.trim() === '') return { values, lineOf };
  if (values.instructions !== undefined) {
    const message = 'There are instructions both in this key and below the front matter. Keep one of the two.';
    throw new Fault(message, lineOf(['instructions']));
  }
  return { values: { ...values, instructions: body }, lineOf };
}

/** Copilot's `name` is a label, such as "Code Reviewer (beta)". Beside a title of the file's own, it is a kept key. */
function withNameAsTitle(fields: Fields): Fields {
  const { name, ...values } = fields.values;
  if (typeof name !== 'string' || name === '' || Name.safeParse(name).success) return fields;
  if (!values.title || values.title === name) return { ...fields, values: { ...values, title: name } };
  const extra = values.extra ?? {};
  return { ...fields, values: { ...values, extra: isJsonObject(extra) ? { name, ...extra } : extra } };
}

function agentFileOf(fields: Fields): AgentFile {
  const { name, extra: explicitExtra, ...values } = fields.values;
  if (name !== undefined && name !== null && typeof name !== 'string') {
    throw new Fault('The name must be text.', fields.lineOf(['name']));
  }
  if (values.instructions === undefined || values.instructions === null) {
    throw new Fault('The instructions are empty. Write them below the front matter, or as "instructions".');
  }
  const own = Object.entries(values)
    .filter(([key, value]) => !isKept(key, value) && (value !== null || key === 'tools'))
    .map(([key, value]): [string, unknown] => [key, NAME_LISTS.has(key) ? listOfNames(key, value, fields) : value]);
  const extra = extraOf(explicitExtra ?? {}, fields);
  const keptKeys = Object.keys(extra);
  const config = checked({ ...Object.fromEntries(own), ...(keptKeys.length > 0 && { extra }) }, fields);
  return { ...(name ? { name } : {}), config, keptKeys };
}

/** A bare `tools:` is an empty list. Read as a missing one, it would grant every tool. */
function listOfNames(key: string, value: unknown, { lineOf }: Fields): unknown {
  if (typeof value !== 'string') return value ?? [];
  const names = splitAtCommas(value);
  if (!names) throw new Fault(`A parenthesis in "${key}" is never closed.`, lineOf([key]));
  return names;
}

function extraOf(explicit: unknown, { values, lineOf }: Fields): Record<string, unknown> {
  if (!isJsonObject(explicit)) throw new Fault('"extra" must hold keys with values.', lineOf(['extra']));
  const kept = Object.entries(values).filter(([key, value]) => isKept(key, value));
  const [twice] = kept.find(([key]) => Object.hasOwn(explicit, key)) ?? [];
  if (twice !== undefined) {
    throw new Fault(`The key "${twice}" is given both here and under "extra". Keep one.`, lineOf([twice]));
  }
  return { ...Object.fromEntries(kept), ...explicit };
}

function checked(candidate: object, { lineOf }: Fields): Configuration {
  if (Buffer.byteLength(JSON.stringify(candidate)) > LIMITS.valueBytes) {
    throw new Fault(`The configuration is larger than the limit of ${LIMITS.valueBytes / 1024} KiB.`);
  }
  const { data, error } = Configuration.safeParse(candidate);
  if (!error) return data;
  const shown = error.issues.slice(0, FAULTS_SHOWN).map(describe);
  const more = error.issues.length > FAULTS_SHOWN ? [`And ${error.issues.length - FAULTS_SHOWN} more.`] : [];
  throw new Fault([...shown, ...more].join(' '), lineOf(error.issues[0]?.path ?? []));
}

function describe({ path, message }: z.core.$ZodIssue): string {
  return `${path.join('.')}: ${message}.`;
}
