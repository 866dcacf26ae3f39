import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Route } from '#libs/api/route';
import { faultAt, faultsOf } from '#libs/configuration/faults';
import { Refusal, refusalOf } from '#libs/domain/kernel/refusal';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { parseBatch } from './batch-body.js';
import { invalidAt, parseBody } from './json-body.js';

export type Request = FastifyRequest<{
  Params: Record<string, string>;
  Querystring: Record<string, unknown>;
  Body: Buffer | undefined;
}>;

const LONGEST_IDEMPOTENCY_KEY = 256;

export function workspaceOf({ params }: Pick<Request, 'params'>): string {
  return params.workspace?.normalize('NFC') ?? DEFAULT_WORKSPACE;
}

export function bearerToken({ headers }: Request): string {
  const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (token === undefined)
    throw new Refusal('unauthenticated', 'Send your token in the header "Authorization: Bearer TOKEN".');
  return token;
}

/** Without a public address the caller's own headers decide. Only the caller is told it, so they need no trust. */
export function baseUrlOf({ headers }: Pick<Request, 'headers'>, publicUrl: string | undefined): string {
  if (publicUrl !== undefined) return publicUrl;
  return `${String(headers['x-forwarded-proto']).startsWith('https') ? 'https' : 'http'}://${headers.host}`;
}

export function idempotencyKey({ method, headers }: Request): string | undefined {
  const key = method === 'GET' ? undefined : headers['idempotency-key']?.toString();
  if (key === '' || (key?.length ?? 0) > LONGEST_IDEMPOTENCY_KEY) {
    throw invalidAt(['Idempotency-Key'], `Must be 1 to ${LONGEST_IDEMPOTENCY_KEY} characters`);
  }
  return key;
}

/** The route's flat input, gathered from the path, the query, the headers and the body. */
export function readInput(route: Route, { params, query, headers, body }: Request): unknown {
  const input: Record<string, unknown> = {};
  const unknown: string[] = [];
  const take = (fields: Record<string, unknown>, known: object = {}): void => {
    for (const name in fields) {
      if (Object.hasOwn(known, name)) input[name] = fields[name];
      else unknown.push(name);
    }
  };
  for (const name in route.params) input[name] = params[name];
  take(query, route.query);
  if (route.raw?.content) input.content = body ?? Buffer.alloc(0);
  else if (body?.length) take(route.batch ? parseBatch(body, route.batch) : parseBody(body), route.body);
  if (route.raw?.ifMatch) input.ifMatch = readIfMatch(route.raw.ifMatch, headers['if-match']);
  if (route.raw?.ifNoneMatch) input.ifNoneMatch = headers['if-none-match'];
  if (route.raw?.lastEventId) input.lastEventId = headers['last-event-id'] || undefined;

  const parsed = route.input.safeParse(input);
  if (parsed.success && unknown.length === 0) return parsed.data;
  const errors = [
    ...unknown.map((name) => faultAt([name], 'Not known here')),
    ...(parsed.error ? faultsOf(parsed.error) : []),
  ];
  throw refusalOf(codeOf(parsed.error), errors);
}

export function codeOf(error: z.ZodError | undefined): 'too-large' | 'invalid' {
  return error?.issues.some((issue) => issue.code === 'custom' && issue.params?.tooLarge) ? 'too-large' : 'invalid';
}

function readIfMatch(field: z.ZodType, header: string | undefined): string | undefined {
  if (header && header !== '*') return header;
  // An empty one, as from a variable that was never set, must not pass for no condition.
  if (field instanceof z.ZodOptional) return header === '' ? header : undefined;
  throw new Refusal(
    'if-match-required',
    'A change names the version that it builds on. Send the ETag that you read as If-Match.',
  );
}
