import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import { subjectOf, VERSIONS } from '#libs/domain/events';
import { type Entry, Envelope } from '#libs/domain/kernel/event';
import { unknownField } from '#libs/domain/kernel/unknown-field';
import { leafHash } from '#libs/proofs/hashes';
import { parseExactJson } from './exact-json.js';
import { Fault, must } from './fault.js';
import { hasRule } from './rules.js';

const Fields = z.looseObject({});
const Line = z.strictObject({
  entry: z.strictObject({ ...Envelope.shape, type: z.string(), data: Fields, seals: Fields }),
  content: Fields,
  person: z.strictObject({ name: z.string().nullable(), email: z.string().nullable() }).optional(),
});

export interface EventLine {
  entry: Entry;
  leaf: Buffer;
  content: Record<string, unknown>;
  /** Who the line says that the actor was. No seal of its own covers that. */
  person?: z.infer<typeof Line>['person'];
  /** The pieces that the entry names and the line lacks. */
  absent: { name: string; seal: string }[];
}

function requireShape(schema: z.ZodType, value: unknown, what: string): void {
  const issue = schema.safeParse(value).error?.issues[0];
  if (issue) throw new Fault(`It is not ${what}: ${[issue.path.join('.'), issue.message].filter(Boolean).join(': ')}.`);
}

function canonical(value: unknown): string {
  try {
    return canonicalize(value) ?? '';
  } catch {
    throw new Fault('It holds a value that no event can: broken Unicode, or endless nesting.');
  }
}

/** A newer type, version or field may bear on the rules, so none is passed over. */
function requireKnown({ type, version, data, seals }: Entry): void {
  const written = VERSIONS.get(type)?.[version - 1];
  if (!written) {
    throw new Fault(
      `This version of Revline does not know ${type.slice(0, 80)} version ${version}, so it cannot check the rules. Either the event was changed, or verify needs an upgrade.`,
    );
  }
  if (!hasRule(type)) return;
  requireShape(written.data, data, `the data of ${type}`);
  const field = unknownField(written.data, data);
  if (field !== undefined)
    throw new Fault(
      `It has the unknown field "${field.slice(0, 80)}". Either it was changed, or verify needs an upgrade.`,
    );
  requireShape(written.seals, seals, `the seals of ${type}`);
}

/** Checks all that one line can show alone: its shape, and each piece against its seal. */
export function readEventLine(text: string): EventLine {
  const line = parseExactJson(text);
  requireShape(Line, line, 'an event');
  const { entry, content, person } = line as Pick<EventLine, 'entry' | 'content' | 'person'>;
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
  return { entry, leaf, content, person, absent };
}
