import { unicodeEscape } from '#libs/agent-file/error';
import { render } from './style.js';

/** Each string is one line. A line end inside it is shown as "\n", so that users' text cannot pose as ours. */
export type Lines = string | readonly string[];

let readerHasLeft = false;

/** A reader that leaves, as `head` does, is no error. The command goes on, since it may be halfway through its work. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      // A server's own log may be on a disk that has filled, and there is nowhere else to say so.
      if (stream === process.stderr) return;
      if (error.code !== 'EPIPE') throw error;
      readerHasLeft = true;
    });
  }
}

/** A command that does nothing but print can stop when this turns false. */
export function hasReader(): boolean {
  return !readerHasLeft;
}

function write(stream: NodeJS.WriteStream, lines: Lines): void {
  const inColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const text = [lines].flat().map((line) => `${render(line, inColour)}\n`);
  stream.write(text.join(''));
}

/** The result, on standard output. */
export function print(lines: Lines): void {
  write(process.stdout, lines);
}

/** Errors, notices and progress, on standard error. */
export function warn(lines: Lines): void {
  write(process.stderr, lines);
}

/** JSON.stringify leaves DEL and the C1 controls raw. Escaped, they parse to the same text. */
export function asJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, unicodeEscape);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${asJson(value, 2)}\n`);
}
