import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { SERVER_SENT } from '#libs/api/server-sent';
import type { OpenFeed } from '../bus/feed.js';
import { asRefusal } from './problems.js';
import type { StalledReaders } from './stalled-readers.js';

/** Sends a feed as server-sent events, at the reader's pace, until either side has to stop. */
export async function sendFeed(
  reply: FastifyReply,
  feed: OpenFeed,
  stopping: AbortSignal,
  logger: Logger,
  stalled: StalledReaders,
): Promise<void> {
  const { raw } = reply.hijack();
  const ended = new AbortController();
  const end = (): void => ended.abort();
  if (stopping.aborted || raw.destroyed || reply.request.method === 'HEAD') end();
  stopping.addEventListener('abort', end);
  raw.once('close', end);

  // nginx holds a response back until its buffer is full, unless it is told not to.
  reply.headers({ 'content-type': SERVER_SENT, connection: 'close', 'x-accel-buffering': 'no' });
  raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders).write(': open\n\n');
  try {
    for await (const messages of feed(ended.signal)) {
      const text = messages.map(({ id, data }) => `id: ${id}\ndata: ${JSON.stringify(data)}\n\n`).join('');
      if (raw.write(text || ': keep-alive\n\n')) continue;
      // By the next turn, the socket has taken all that it has room for.
      setImmediate(() => stalled.add(raw));
      await once(raw, 'drain', { signal: ended.signal });
    }
  } catch (error) {
    // The status has been sent. A client that connects again gets the refusal as a problem.
    if (!ended.signal.aborted) raw.write(`: ${asRefusal(error, logger).code}\n\n`);
  } finally {
    stopping.removeEventListener('abort', end);
    if (raw.writableNeedDrain) raw.destroy();
    else raw.end();
  }
}
