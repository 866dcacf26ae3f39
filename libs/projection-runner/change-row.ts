import { isJsonObject } from '#libs/configuration/json';

/** A key's record from a position on, or undefined once it is deleted. `born`, where the key appeared, orders lists. */
export interface Held {
  born: number;
  from: number;
  record: unknown;
}

type Fields = Record<string, unknown>;

type Change =
  [from: number] | [from: number, changedFields: Fields] | [from: number, born: number, wholeRecord: unknown];

/** Successive values of one key, as one text. A record mostly differs from the one before in a field or two. */
export function encodeChanges(values: Held[]): string {
  let previous: Held | undefined;
  const changes = values.map((held): Change => {
    const { from, born, record } = held;
    const before = previous?.born === born ? previous.record : undefined;
    const fields = isJsonObject(before) && isJsonObject(record) ? changedFields(before, record) : undefined;
    previous = held;
    return record === undefined ? [from] : fields ? [from, fields] : [from, born, record];
  });
  return JSON.stringify(changes);
}

/** The value that held at the position, and whether it is the text's last. The text must begin no later. */
export function decodeChanges(text: string, position: number): { held: Held; isLast: boolean } {
  const held: Held = { born: 0, from: 0, record: undefined };
  for (const change of JSON.parse(text) as Change[]) {
    if (change[0] > position) return { held, isLast: false };
    held.from = change[0];
    if (change.length === 3) [, held.born, held.record] = change;
    else held.record = change.length === 2 ? merged(held.record as Fields, change[1]) : undefined;
  }
  return { held, isLast: true };
}

/** An object that replaces an object holds only its own changed fields. */
function merged(record: Fields, changed: Fields): Fields {
  for (const field in changed) {
    const [before, value] = [record[field], changed[field]];
    record[field] = isJsonObject(before) && isJsonObject(value) ? merged(before, value) : value;
  }
  return record;
}

/** Undefined where merging cannot make the one from the other. */
function changedFields(before: Fields, after: Fields): Fields | undefined {
  if (Object.hasOwn(after, '__proto__')) return undefined;
  const changed: Fields = {};
  for (const field in after) {
    const [was, is] = [before[field], after[field]];
    if (is === was) continue;
    const value = isJsonObject(was) && isJsonObject(is) ? changedFields(was, is) : is;
    if (value === undefined) return undefined;
    changed[field] = value;
  }
  for (const field in before) if (!Object.hasOwn(after, field)) return undefined;
  return changed;
}
