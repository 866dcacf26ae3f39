import type { Readable } from 'node:stream';

const NEWLINE = 0x0a;

/** Unlike readline it holds no more than `limit` bytes. A longer line is heard once, as undefined. */
export function readLines(stream: Readable, limit: number, hear: (line: string | undefined) => void): void {
  let parts: Buffer[] = [];
  let bytes = 0;
  const add = (part: Buffer): void => {
    if (bytes > limit) return;
    bytes += part.length;
    if (bytes > limit) hear(undefined);
    else parts.push(part);
  };
  const endLine = (): void => {
    const line = bytes > 0 && bytes <= limit ? Buffer.concat(parts).toString() : undefined;
    [parts, bytes] = [[], 0];
    if (line !== undefined) hear(line);
  };
  stream.on('end', endLine).on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    add(chunk.subarray(start));
  });
}
