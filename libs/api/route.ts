import { z } from 'zod';

type Shape = Record<string, z.ZodType>;
type None = Record<never, never>;

export const SIGNATURE_HEADERS = ['webhook-id', 'webhook-timestamp', 'webhook-signature'] as const;

interface RouteParts<Params, Query, Body, Headers, Answer> {
  summary: string;
  /** Under /v1 itself, and for the admins of `default`. Other routes stand under a workspace. */
  atRoot?: true;
  /** It takes no token and no Idempotency-Key, but a body under the `SIGNATURE_HEADERS`, which stand in `raw`. */
  signed?: true;
  /** It may wait for a model or a connector, or read the whole log, so a client allows it more time. */
  slow?: true;
  params?: Params;
  query?: Query;
  body?: Body;
  /** Input that travels outside the JSON: `ifMatch` and `lastEventId` as those headers, and `content` as the whole body. */
  raw?: Headers;
  /** A null answer is a 204. */
  answer: Answer;
  /** The answer's media type, where it is not JSON. */
  media?: 'application/octet-stream' | 'text/plain' | 'text/markdown' | 'text/event-stream';
  /** The status when something changed. Asking for what is already so is a 200, or again a 202. */
  status?: 201 | 202;
}

/** One operation of the API. Its input is flat: path parameters, query and body are the fields of one object. */
export interface Route<Input extends z.ZodType = z.ZodType, Answer extends z.ZodType = z.ZodType> extends RouteParts<
  Shape,
  Shape,
  Shape,
  Shape,
  Answer
> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  input: Input;
}

export function route<
  Answer extends z.ZodType,
  Params extends Shape = None,
  Query extends Shape = None,
  Body extends Shape = None,
  Raw extends Shape = None,
>(
  line: `${Route['method']} /${string}`,
  parts: RouteParts<Params, Query, Body, Raw, Answer>,
): Route<z.ZodObject<Params & Query & Body & Raw, z.core.$strict>, Answer> {
  const [method, path] = line.split(' ') as [Route['method'], string];
  const shape = { ...parts.params, ...parts.query, ...parts.body, ...parts.raw } as Params & Query & Body & Raw;
  return { ...parts, method, path, input: z.strictObject(shape) };
}

export function fullPath({ atRoot, path }: Pick<Route, 'atRoot' | 'path'>): string {
  return atRoot ? `/v1${path}` : `/v1/workspaces/{workspace}${path}`;
}

export type InputOf<R extends Route> = z.output<R['input']>;
export type AnswerOf<R extends Route> = z.output<R['answer']>;
