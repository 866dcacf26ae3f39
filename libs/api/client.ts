import type { z } from 'zod';
import { fullPath, SIGNATURE_HEADERS } from './address.js';
import { type ClientRoute, clientRoutes } from './client-routes.js';
import type { Problem } from './problem.js';
import type { AnswerOf, Route } from './route.js';
import type { Routes } from './routes.js';
import { readMessages, SERVER_SENT } from './server-sent.js';
import { Timeout } from './timeout.js';

const TIMEOUT_SECONDS = 30;
const SLOW_SECONDS = 300;

export interface Connection {
  url: string;
  token: string;
  /** `default` by default. */
  workspace?: string;
}

interface TimeLimit {
  /**
   * How long a call may take, on top of its `waitSeconds`, for a client or for one call. By default 30, and 300 for an
   * erasure or a connector's refresh. A stream ends after 45 seconds of silence.
   */
  timeoutSeconds?: number;
}

export interface CallOptions extends TimeLimit {
  /** Makes a change safe to send again. */
  idempotencyKey?: string;
  signal?: AbortSignal;
  /** Hears the last position that the answer reflects. */
  onPosition?: (position: number) => void;
}

type Method<R extends Route> =
  Record<string, never> extends z.input<R['input']>
    ? (input?: z.input<R['input']>, options?: CallOptions) => Promise<AnswerOf<R>>
    : (input: z.input<R['input']>, options?: CallOptions) => Promise<AnswerOf<R>>;

/** One method for each route. A refusal is thrown as a ProblemError. */
export type Client = { [Name in keyof Routes]: Method<Routes[Name]> };

export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** The server said no, with a status below 500, and asking again would not help. */
export function isRefusal(error: unknown): error is ProblemError {
  return error instanceof ProblemError && error.problem.status < 500;
}

export function createClient(connection: Connection & TimeLimit): Client {
  const methods = Object.entries(clientRoutes).map(([name, route]) => [
    name,
    (input: Record<string, unknown> = {}, options: CallOptions = {}) => call(connection, route, input, options),
  ]);
  return Object.fromEntries(methods) as Client;
}

/** Every item of a list: `allItems((cursor) => client.listRuns({ agent, cursor }))`. */
export async function* allItems<Item>(
  page: (cursor: string | undefined) => Promise<{ items: Item[]; next: string | null }>,
): AsyncGenerator<Item, void> {
  let cursor: string | undefined;
  do {
    const { items, next } = await page(cursor);
    yield* items;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

function call(
  connection: Connection & TimeLimit,
  route: ClientRoute,
  input: Record<string, unknown>,
  options: CallOptions,
): Promise<unknown> {
  const seconds = options.timeoutSeconds ?? connection.timeoutSeconds ?? (route.slow ? SLOW_SECONDS : TIMEOUT_SECONDS);
  const timeout = new Timeout(connection.url, seconds, options.signal);
  const response = send(connection, route, input, { ...options, signal: timeout.signal });
  const answer = response.then((arrived) => readAnswer(route, arrived, timeout));
  return timeout.limit(answer, Number(input.waitSeconds) || 0);
}

/** Makes the request, and gives the response unread unless it is a refusal. */
export async function send(
  { url, token, workspace = 'default' }: Connection,
  route: ClientRoute,
  input: Record<string, unknown>,
  { idempotencyKey, signal, onPosition }: CallOptions = {},
): Promise<Response> {
  const params: Record<string, unknown> = { ...input, workspace };
  const path = fullPath(route).replace(/\{(\w+)\}/g, (_, name: string) => pathSegment(name, params[name]));
  // What is not a path parameter goes to the server as it is, which names any field that it does not know.
  const rest = Object.entries(input).filter(
    ([name, value]) => value !== undefined && !route.params?.[name] && !route.raw?.[name],
  );
  const inQuery = ([name]: [string, unknown]): boolean => route.method === 'GET' || route.query?.[name] !== undefined;
  const query = new URLSearchParams(
    rest
      .filter(inQuery)
      .flatMap(([name, value]) => [value].flat().map((each): [string, string] => [name, String(each)])),
  ).toString();
  const fields = rest.filter((field) => !inQuery(field));

  const headers: Record<string, string> = route.signed
    ? Object.fromEntries(SIGNATURE_HEADERS.map((name) => [name, String(input[name])]))
    : { ...(token !== '' && { authorization: `Bearer ${token}` }) };
  if (idempotencyKey !== undefined) headers['idempotency-key'] = idempotencyKey;
  if (typeof input.ifMatch === 'string') headers['if-match'] = input.ifMatch;
  if (typeof input.ifNoneMatch === 'string') headers['if-none-match'] = input.ifNoneMatch;
  if (typeof input.lastEventId === 'number') headers['last-event-id'] = String(input.lastEventId);
  let body: string | Uint8Array<ArrayBuffer> | undefined;
  if (route.raw?.content)
    [headers['content-type'], body] = ['application/octet-stream', input.content as Uint8Array<ArrayBuffer>];
  else if (fields.length > 0)
    [headers['content-type'], body] = ['application/json', JSON.stringify(Object.fromEntries(fields))];

  const address = `${url.replace(/\/+$/, '')}${path}${query && `?${query}`}`;
  const response = await fetch(address, { method: route.method, headers, body, signal });
  const position = response.headers.get('revline-position');
  if (position !== null) onPosition?.(Number(position));
  if (response.ok || response.status === 304) return response;
  if (response.headers.get('content-type')?.startsWith('application/problem+json')) {
    throw new ProblemError((await response.json()) as Problem);
  }
  throw new Error(
    `${url} answered ${response.status} ${response.statusText}, and not as Revline does. Check the address.`,
  );
}

/** A URL resolves "", "." and "..", escaped or not, which would send the request to another route. */
function pathSegment(name: string, value: unknown): string {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  if (/^\.{0,2}$/.test(text)) throw new TypeError(`${JSON.stringify(value)} is not a valid ${name}.`);
  return encodeURIComponent(text);
}

async function readAnswer({ media }: ClientRoute, response: Response, timeout: Timeout): Promise<unknown> {
  if (response.status === 204 || response.status === 304) return null;
  if (media === undefined) return response.json();
  if (media === SERVER_SENT) return readMessages(response, timeout);
  return media === 'application/octet-stream' ? new Uint8Array(await response.arrayBuffer()) : response.text();
}
