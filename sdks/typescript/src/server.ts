import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { parsed } from './json.js';
import { messageOf, RevlineError } from './problems.js';

const CONNECT_MILLISECONDS = 3000;
const ANSWER_MILLISECONDS = 10_000;
/** A large batch must get through a slow line too. */
const SLOWEST_BYTES_PER_MILLISECOND = 20;

export interface Call {
  /** JSON. With it the call is a POST. */
  body?: string;
  etag?: string;
  idempotencyKey?: string;
  /** How long the server was asked to wait before it answers. */
  waitSeconds?: number;
  signal?: AbortSignal;
}

/** Whether Revline itself said no, so that the same request will never do. A proxy's own error page is no such word. */
export function isRefusal(error: unknown): error is RevlineError & { status: number } {
  if (!(error instanceof RevlineError) || error.code === 'unreachable' || error.status === undefined) return false;
  return error.status < 500 && error.status !== 408 && error.status !== 429;
}

/** A workspace's API. It stands on node:http, since an open `fetch` would keep the process from exiting. */
export class Server {
  constructor(
    readonly base: string,
    private readonly token: string,
  ) {}

  /** The body is undefined for 204 and 304. Any other answer but JSON with a 2xx throws. */
  async call<Body>(path: string, call: Call = {}): Promise<{ body: Body | undefined; etag: string | undefined }> {
    const [{ statusCode: status = 0, headers }, answer] = await this.exchange(path, call).catch((error: unknown) => {
      throw this.unreachable(messageOf(error));
    });
    if (status === 204 || status === 304) return { body: undefined, etag: call.etag };
    const body = parsed<Body & { code?: unknown; detail?: unknown }>(answer);
    if (status < 300 && body) return { body, etag: headers.etag };
    if (typeof body?.code === 'string' && typeof body.detail === 'string') {
      throw new RevlineError(body.code, body.detail, status);
    }
    throw this.unreachable(`something else answered, with ${status}`, status);
  }

  unreachable(cause: string, status?: number): RevlineError {
    return new RevlineError('unreachable', `Cannot reach Revline at ${new URL(this.base).origin}: ${cause}.`, status);
  }

  private exchange(path: string, call: Call): Promise<[IncomingMessage, string]> {
    const { body, etag, idempotencyKey, waitSeconds = 0, signal } = call;
    const headers = {
      authorization: `Bearer ${this.token}`,
      ...(body && { 'content-type': 'application/json' }),
      ...(etag && { 'if-none-match': etag }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    };
    return new Promise((resolve, reject) => {
      const url = new URL(this.base + path);
      const options = { method: body ? 'POST' : 'GET', headers, signal };
      const request = (url.protocol === 'https:' ? https : http).request(url, options, (response) => {
        text(response).then((answer) => resolve([response, answer]), reject);
      });
      const giveUp = (): unknown => request.destroy(new Error('no answer came in time'));
      const timers = [
        setTimeout(() => request.socket?.connecting && giveUp(), CONNECT_MILLISECONDS).unref(),
        setTimeout(
          giveUp,
          ANSWER_MILLISECONDS + waitSeconds * 1000 + (body?.length ?? 0) / SLOWEST_BYTES_PER_MILLISECOND,
        ).unref(),
      ];
      request.on('socket', (socket) => socket.unref());
      request.on('close', () => timers.forEach(clearTimeout));
      request.on('error', (error: NodeJS.ErrnoException) => {
        // The other end may close an idle connection just as it is used again. Every call here is safe to repeat.
        if (request.reusedSocket && error.code === 'ECONNRESET') resolve(this.exchange(path, call));
        else reject(error);
      });
      request.end(body);
    });
  }
}
