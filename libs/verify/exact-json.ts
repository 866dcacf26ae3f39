import { Fault, must } from './fault.js';

const ESCAPE = /\\./g;
const STRING = /"[^"]*"/g;
const NUMBER = /\d[\d.eE+-]*/g;

/**
 * Parses JSON that every reader understands alike. What is hashed is the parsed value, so a repeated key or
 * digits that a double drops could show another reader something that no hash covers.
 */
export function parseExactJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Fault('It is not valid JSON. It may have been cut short.');
  }
  const rewritten = JSON.stringify(value);
  if (rewritten === text) return value;

  const structure = withoutStrings(text);
  for (const number of structure.match(NUMBER) ?? []) {
    const isExact = significantDigits(number) === significantDigits(String(Number(number)));
    must(isExact, `The number ${number.slice(0, 40)} has more digits than JSON keeps exactly.`);
  }
  must(countKeys(structure) === countKeys(withoutStrings(rewritten)), 'An object has the same key twice.');
  return value;
}

function withoutStrings(json: string): string {
  return json.replace(ESCAPE, '').replace(STRING, '');
}

function countKeys(structure: string): number {
  return structure.split(':').length;
}

function significantDigits(number: string): string {
  const digits = number.split(/e/i)[0]!.replace('.', '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end).replace(/^0+/, '');
}
