import type { Streams } from './streams.js';

/** Servers before 25.1 take at most 1 MiB in one append. */
export const MOST_BYTES_IN_AN_APPEND = 1_000_000;

/** Stores a text of any size as a stream of its own, in parts. Doing so again completes it, or changes nothing. */
export async function putText(streams: Streams, stream: string, text: string): Promise<void> {
  const bytes = Buffer.from(text);
  try {
    for (let part = 0, start = 0; start < bytes.length; part++, start += MOST_BYTES_IN_AN_APPEND) {
      const end = start + MOST_BYTES_IN_AN_APPEND;
      const type = end < bytes.length ? 'RevlinePart' : 'RevlineLastPart';
      await streams.append(stream, part, [{ type, data: bytes.subarray(start, end) }]);
    }
  } catch (error) {
    throw streams.outage.failed(error);
  }
}

/** Undefined if it is deleted, or was never stored whole. */
export async function getText(streams: Streams, stream: string): Promise<string | undefined> {
  const parts = await streams.read(stream);
  if (parts.at(-1)?.type !== 'RevlineLastPart') return undefined;
  return Buffer.concat(parts.map(({ data }) => data)).toString();
}
