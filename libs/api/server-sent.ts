import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import type { Timeout } from './timeout.js';

export const SERVER_SENT = 'text/event-stream';

/** An idle stream says so often that it is alive: well under the minute after which proxies commonly drop it. */
export const KEEP_ALIVE_SECONDS = 15;

/** The schema of a message's data, for each stream. */
export const streamItems = new WeakMap<z.ZodType, z.ZodType>();

/** The answer of a route whose media type is SERVER_SENT. */
export function streamOf<Item extends z.ZodType>(item: Item): z.ZodType<AsyncIterable<z.output<Item>>> {
  const stream = z.custom<AsyncIterable<z.output<Item>>>((value) => Symbol.asyncIterator in Object(value));
  streamItems.set(stream, item);
  return stream;
}

/** Reads only as fast as it is iterated, and hangs up when the loop is left. */
export async function* readMessages(response: Response, timeout: Timeout): AsyncGenerator<unknown, void> {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const messages: unknown[] = [];
  const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data)) });
  const read = (): ReturnType<typeof reader.read> => timeout.limit(reader.read(), KEEP_ALIVE_SECONDS);
  try {
    for (let chunk = await read(); !chunk.done; chunk = await read()) {
      parser.feed(chunk.value);
      yield* messages.splice(0);
    }
  } finally {
    // Cancelling a broken stream repeats the error that is already on its way.
    await reader.cancel().catch(() => undefined);
  }
}
