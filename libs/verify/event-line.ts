import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import { EVENTS, subjectOf } from '#libs/domain/events';
import { Envelope, type Event } from '#libs/domain/kernel/event';
import { leafHash } from '#libs/proofs/hashes';
import { parseExactJson } from './exact-json.js';
import { Fault, must } from './fault.js';
import { hasRule } from './rules.js';

const Fields = z.looseObject({});
const Line = z.strictObject({
  entry: z.strictObject({ ...Envelope.shape, type: z.string(), data: Fields, seals: Fields }),
  content: Fields,
});

export interface EventLine {
  entry: Event;
  leaf: Buffer;
  /** The pieces that the entry names and the line lacks. */
  absent: { name: string; seal: string }[];
}

function requireShape(schema: z.ZodType, value: unknown, what: string): unknown {
  const { data, error } = schema.safeParse(value);
  const issue = error?.issues[0];
  if (issue) throw new Fault(`It is not ${what}: ${[issue.path.join('.'), issue.message].filter(Boolean).join(': ')}.`);
  return data;
}

/** A schema refuses an unknown field only at the top, and drops one further in. */
function requireNoneDropped(value: unknown, parsed: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  for (const key in value) {
    if (!Object.hasOwn(parsed as object, key))
      throw new Fault(
        `It has the unknown field "${key.slice(0, 80)}". Either it was changed, or verify needs an upgrade.`,
      );
    requireNoneDropped(value[key as never], (parsed as object)[key as never]);
  }
}

function canonical(value: unknown): string {
  try {
    return canonicalize(value) ?? '';
  } catch {
    throw new Fault('It holds a value that no event can: broken Unicode, or endless nesting.');
  }
}

/** A newer type, version or field may bear on the rules, so none is passed over. */
function requireKnown({ type, version, data, seals }: Event): void {
  if (!Object.hasOwn(EVENTS, type) || EVENTS[type].version !== version) {
    throw new Fault(
      `This version of Revline does not know ${type.slice(0, 80)} version ${version}, so it cannot check the rules. Either the event was changed, or verify needs an upgrade.`,
    );
  }
  if (!hasRule(type)) return;
  requireNoneDropped(data, requireShape(EVENTS[type].data, data, `the data of ${type}`));
  requireShape(EVENTS[type].seals, seals, `the seals of ${type}`);
}

/** Checks all that one line can show alone: its shape, and each piece against its seal. */
export function readEventLine(text: string): EventLine {
  const line = parseExactJson(text);
  requireShape(Line, line, 'an event');
  const { entry, content } = line as { entry: Event; content: Record<string, unknown> };
  const leaf = leafHash(canonical(entry));
  requireKnown(entry);
  must(entry.subject === subjectOf(entry), 'Its subject is not what its data names.');

  for (const name in content)
    must(Object.hasOwn(entry.seals, name), `It has a piece "${name}" that its entry does not name.`);
  const absent: EventLine['absent'] = [];
  for (const [name, seal] of Object.entries<unknown>(entry.seals)) {
    must(typeof seal === 'string', `The seal of "${name}" is not a hash.`);
    if (!Object.hasOwn(content, name)) absent.push({ name, seal });
    else if (hash('sha256', canonical(content[name])) !== seal)
      throw new Fault(`The piece "${name}" does not match its seal: the content was changed.`);
  }
  return { entry, leaf, absent };
}
