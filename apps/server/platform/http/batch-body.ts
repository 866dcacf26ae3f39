import { isJsonObject, STRING_OR_NUMBER } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { Refusal } from '#libs/domain/kernel/refusal';
import { inspect, parseBody, refuseRoundedIntegers } from './json-body.js';

/** Stands in a batch for an item that the log could not keep exactly. */
export class Unkept {
  constructor(
    readonly id: string | undefined,
    readonly why: string,
  ) {}
}

function refusalFrom(check: () => unknown): Refusal | undefined {
  try {
    check();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** A body in which a fault inside one item of this list costs only that item. */
export function parseBatch(bytes: Buffer, list: string): Record<string, unknown> {
  try {
    return parseBody(bytes);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'invalid') throw error;
    // Only the text shows that an integer was rounded. As infinity, it shows in its item too.
    const marked = (token: string): string => (refusalFrom(() => refuseRoundedIntegers(token)) ? '1e999' : token);
    const body: unknown = JSON.parse(new TextDecoder().decode(bytes).replace(STRING_OR_NUMBER, marked));
    if (!isJsonObject(body) || !Array.isArray(body[list]) || body[list].length > LIMITS.listItems) throw error;
    body[list] = body[list].map((item: unknown, index) => {
      const refusal = refusalFrom(() => inspect(item, [list, index]));
      const id = isJsonObject(item) && typeof item.id === 'string' ? item.id.toWellFormed() : undefined;
      return refusal ? new Unkept(id, refusal.message.toWellFormed()) : item;
    });
    inspect(body, []);
    return body;
  }
}
