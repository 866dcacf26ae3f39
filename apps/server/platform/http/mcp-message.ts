import { isJsonObject, STRING_OR_NUMBER } from '#libs/configuration/json';
import { Refusal } from '#libs/domain/kernel/refusal';
import { invalidAt, parseBody } from './json-body.js';

/** Such as 6.02e23, whose few digits a double keeps. */
const SHORT_FLOAT = /^-?\d(?:\.\d{1,14})?e/i;

/** A JSON-RPC message. A call whose values cannot be kept exactly is still answered, so that its model learns why. */
export function readMessage(body: Buffer): { message: unknown; refusal?: Refusal } {
  try {
    const message = parseBody(body);
    return { message, refusal: longIntegerIn(body.toString()) };
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'invalid') throw error;
    const text = new TextDecoder().decode(body);
    const message: unknown = JSON.parse(text);
    if (!isJsonObject(message) || message.method !== 'tools/call') throw error;
    return { message, refusal: longIntegerIn(text) ?? error };
  }
}

/** Even one that a double holds, since a client in JavaScript has rounded the model's number to just such a one. */
function longIntegerIn(text: string): Refusal | undefined {
  for (const [token] of text.matchAll(STRING_OR_NUMBER)) {
    if (!(Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER) || SHORT_FLOAT.test(token)) continue;
    const advice = 'is too long to travel as a number, and may have been rounded. Send the exact digits in quotes';
    return invalidAt([], `The number ${token.slice(0, 100)} ${advice}`);
  }
  return undefined;
}
