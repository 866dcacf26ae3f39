import { setTimeout as sleep } from 'node:timers/promises';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { createParser, type EventSourceParser } from 'eventsource-parser';
import { LIMITS } from '#libs/configuration/limits';
import type { Access } from './access.js';
import { TOO_LARGE } from './connector-error.js';
import { withBareIntegers, withQuotedIntegers } from './long-integers.js';

const GOODBYE_MILLISECONDS = 2000;

/** The SDK's transport, with limits on replies, long integers kept, and an end to its session. */
export class HttpTransport extends StreamableHTTPClientTransport {
  private closing: Promise<void> | undefined;

  constructor(url: string, access: Access) {
    super(new URL(url), { requestInit: { headers: access.values }, fetch: (to, init) => exchange(to, init, access) });
  }

  /** A server holds a session until it is told, and some allow only so many. */
  override close(): Promise<void> {
    const patience = (): Promise<void> => sleep(GOODBYE_MILLISECONDS, undefined, { ref: false });
    return (this.closing ??= Promise.race([this.terminateSession(), patience()])
      .catch(() => undefined)
      .then(() => super.close()));
  }
}

async function exchange(url: string | URL, init: RequestInit = {}, { oauth }: Access): Promise<Response> {
  const headers = new Headers(init.headers);
  // The stream of a server's own notices is declined: a break in it could not be told from a break in a call.
  if (init.method === 'GET' && !headers.has('last-event-id')) return new Response(null, { status: 405 });
  const body = typeof init.body === 'string' ? withBareIntegers(init.body) : undefined;
  const send = (token: string | undefined): Promise<Response> => {
    if (token !== undefined) headers.set('authorization', `Bearer ${token}`);
    // The SDK gives every request one signal, on which fetch's listeners would pile up until they are collected.
    return fetch(url, { ...init, headers, body, signal: init.signal && AbortSignal.any([init.signal]) });
  };

  const token = await oauth?.token();
  const response = await send(token);
  if (!oauth || response.status !== 401) return withExactBody(response);
  // The token was revoked, and the request was turned away unread, so it is safe to send again.
  await response.body?.cancel();
  return withExactBody(await send(await oauth.token(token)));
}

async function withExactBody(response: Response): Promise<Response> {
  if (!response.body) return response;
  const body = response.body.pipeThrough(withinLimit());
  const type = response.ok ? response.headers.get('content-type')?.toLowerCase() : undefined;
  if (type?.startsWith('text/event-stream')) {
    const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(exactEvents());
    return new Response(events.pipeThrough(new TextEncoderStream()), response);
  }
  if (!type?.startsWith('application/json')) return new Response(body, response);
  return new Response(withQuotedIntegers(await new Response(body).text()), response);
}

function withinLimit(): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > LIMITS.toolReplyBytes) throw new Error(TOO_LARGE);
      controller.enqueue(chunk);
    },
  });
}

/** The same server-sent events, each with its long integers in quotes. */
function exactEvents(): TransformStream<string, string> {
  let parser: EventSourceParser;
  return new TransformStream({
    start(controller) {
      parser = createParser({
        onRetry: (milliseconds) => controller.enqueue(`retry: ${milliseconds}\n`),
        onEvent({ id, event = 'message', data }) {
          const lines = withQuotedIntegers(data).replaceAll('\n', '\ndata: ');
          controller.enqueue(`${id === undefined ? '' : `id: ${id}\n`}event: ${event}\ndata: ${lines}\n\n`);
        },
      });
    },
    transform: (chunk) => parser.feed(chunk),
  });
}
