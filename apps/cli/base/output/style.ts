import picocolors from 'picocolors';
import { unicodeEscape } from '#libs/agent-file/error';

/** Control characters but the tab, and what reorders or breaks a line. */
const UNPRINTABLE = /[^\P{Cc}\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Stands for ESC in our own colours until a line is written. Users' text cannot guess it, so a line can be put
 * together from any strings, and every real control character in it is still escaped.
 */
const OUR_ESCAPE = `<${Math.random()}>`;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\n' ? '\\n' : unicodeEscape(character)));
}

function style(name: 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan'): (text: string) => string {
  const paint = picocolors.createColors(true)[name];
  return (text) => paint(printable(text)).replaceAll('\x1b', OUR_ESCAPE);
}

export const bold = style('bold');
export const dim = style('dim');
export const red = style('red');
export const green = style('green');
export const yellow = style('yellow');
export const cyan = style('cyan');

export function render(line: string, inColour: boolean): string {
  const [plain = '', ...painted] = printable(line).split(OUR_ESCAPE);
  return plain + painted.map((part) => (inColour ? `\x1b${part}` : part.replace(/^\[\d+m/, ''))).join('');
}
