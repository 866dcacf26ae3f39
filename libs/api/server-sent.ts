import { createParser } from 'eventsource-parser';
import { z } from 'zod';

export const SERVER_SENT = 'text/event-stream';

/** The answer of a route whose media type is SERVER_SENT. OpenAPI shows the schema of one message's data. */
export function streamOf<Item extends z.ZodType>(item: Item): z.ZodType<AsyncIterable<z.output<Item>>> {
  return z
    .custom<AsyncIterable<z.output<Item>>>((value) => Symbol.asyncIterator in Object(value))
    .meta({ $ref: `#/components/schemas/${item.meta()?.id}` });
}

/** Reads only as fast as it is iterated, and hangs up when the loop is left. */
export async function* readMessages(response: Response): AsyncGenerator<unknown, void> {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const messages: unknown[] = [];
  const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data)) });
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      parser.feed(chunk.value);
      yield* messages.splice(0);
    }
  } finally {
    // Cancelling a broken stream repeats the error that is already on its way.
    await reader.cancel().catch(() => undefined);
  }
}
