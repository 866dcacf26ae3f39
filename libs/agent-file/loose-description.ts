import { Fault } from './error.js';
import { DEFINED_KEYS, isToldByShape, OWN_KEYS } from './keys.js';
import { parseYaml } from './yaml-document.js';

const DESCRIPTION = /^description[ \t]*:(?=\s|$)/;
/** A quote, a block scalar's header or a bracket left open: YAML was meant, so its faults are reported. */
const MEANT_AS_YAML = /^(?:["']|[|>][-+\d]*(?:\s|$)|\[[^\]]*$|\{[^}]*$)/;
/** A line that reads as somebody's own key, and not as prose or a turn of an example dialogue. */
const CUSTOM_KEY = /^(?!(?:user|assistant):)[a-z_$][\w.-]*:(?:\s|$)/;

function keyOn(line: string): string {
  return /^["']?([\w-]+)["']?[ \t]*:/.exec(line)?.[1] ?? '';
}

/** "parameters: the city and a date" is prose. */
function opensDefinedKey(line: string): boolean {
  const key = keyOn(line);
  return DEFINED_KEYS.has(key) && (!isToldByShape(key) || /^[^:]*:\s*(?:[{#]|$)/.test(line));
}

/** The lines from the description's own up to the next defined key, less the comments that precede that key. */
function linesOfDescription(lines: string[], start: number): string[] {
  const next = lines.findIndex((line, at) => at > start && (opensDefinedKey(line) || line === '---'));
  const span = next < 0 ? lines.slice(start) : lines.slice(start, next);
  return span.slice(0, span.findLastIndex((line) => line.trim() !== '' && !line.startsWith('#')) + 1);
}

/** Without this, a fault under a custom key would vanish into a sound description above it. */
function isAtFault(span: string[]): boolean {
  const customKey = span.findIndex((line, at) => at > 0 && CUSTOM_KEY.test(line));
  const own = customKey < 0 ? span : span.slice(0, customKey);
  const repeatsTurn = own.filter((line) => line.startsWith('user:')).length > 1;
  return repeatsTurn || parseYaml(own.join('\n')) instanceof Fault;
}

/** Read as text, an indented `tools:` would leave the agent with every tool. */
function refuseIndentedKey(lines: string[], start: number, span: string[]): void {
  const present = new Set(lines.map(keyOn));
  for (const [at, line] of span.entries()) {
    const key = keyOn(line.trimStart());
    if (OWN_KEYS.has(key) && !isToldByShape(key) && !present.has(key)) {
      const advice = 'Unindent it to make it a key, or quote the description to make it text.';
      throw new Fault(`"${key}:" is indented under an unquoted description. ${advice}`, start + at + 1);
    }
  }
}

/** Quotes an unquoted description that breaks the YAML, if there is one. Every other line keeps its number. */
export function quoteLooseDescription(yaml: string): string | undefined {
  const lines = yaml.split('\n');
  const start = lines.findIndex((line) => DESCRIPTION.test(line));
  if (start < 0) return undefined;

  const span = linesOfDescription(lines, start);
  const text = span.join('\n').replace(DESCRIPTION, '').trim();
  if (MEANT_AS_YAML.test(text) || !isAtFault(span)) return undefined;
  refuseIndentedKey(lines, start, span);
  const quoted = `description: ${JSON.stringify(text)}${'\n'.repeat(span.length - 1)}`;
  return lines.toSpliced(start, span.length, quoted).join('\n');
}
