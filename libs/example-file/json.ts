import { Fault } from '#libs/agent-file/error';
import { lineAt } from '#libs/agent-file/text';
import { exactJson, isJsonObject } from '#libs/configuration/json';
import { type Format, insert, insertLines, LINE_END, NOT_A_LIST, withLf } from './format.js';

function parsed(text: string, line?: number): unknown {
  try {
    return exactJson(text);
  } catch (error) {
    const { message } = error as Error;
    const offset = /at position (\d+)/.exec(message)?.[1];
    const at = line ?? (offset === undefined ? undefined : lineAt(text, Number(offset)));
    throw new Fault(`The JSON is not valid: ${message.replace(/\s+/g, ' ')}.`, at);
  }
}

/** A file holds a list, or the body of a request for a trial. */
export function listIn(value: unknown): unknown[] {
  const list = isJsonObject(value) && Object.keys(value).join() === 'examples' ? value.examples : value;
  if (list === null || Array.isArray(list)) return list ?? [];
  throw new Fault(NOT_A_LIST);
}

export const json: Format = {
  entries: (text) => (text.trim() ? listIn(parsed(withLf(text))).map((value) => ({ value })) : []),
  append(text, example) {
    if (!text.trim()) return `${JSON.stringify([example], null, 2)}\n`;
    const before = text.slice(0, text.lastIndexOf(']')).trimEnd();
    const [, indent] = /\[[ \t]*[\r\n]+([ \t]*)\{/.exec(text) ?? [];
    const item = indent === undefined ? JSON.stringify(example) : `\n${JSON.stringify(example, null, indent)}`;
    return insert(text, before.length, (before.endsWith('[') ? '' : ',') + item.replaceAll('\n', `\n${indent}`));
  },
};

export const jsonLines: Format = {
  entries: (text) =>
    text
      .split(LINE_END)
      .flatMap((line, at) => (line.trim() ? { value: parsed(line, at + 1), line: () => at + 1 } : [])),
  append: (text, example) => insertLines(text, text.length, `${JSON.stringify(example)}\n`),
};
