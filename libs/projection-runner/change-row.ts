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
    const fields = previous?.born === born ? changedFields(previous.record, record) : undefined;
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
    else held.record = change.length === 2 ? Object.assign(held.record as Fields, change[1]) : undefined;
  }
  return { held, isLast: true };
}

/** Undefined where assigning fields cannot make the one from the other. */
function changedFields(before: unknown, after: unknown): Fields | undefined {
  if (!isJsonObject(before) || !isJsonObject(after) || Object.hasOwn(after, '__proto__')) return undefined;
  const changed: Fields = {};
  for (const field in after) {
    const value = after[field];
    if (value === before[field]) continue;
    if (value === undefined) return undefined;
    changed[field] = value;
  }
  for (const field in before) if (!Object.hasOwn(after, field)) return undefined;
  return changed;
}
