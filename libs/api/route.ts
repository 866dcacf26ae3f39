import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import { Id, RevisionNumber } from './fields.js';

type Shape = Record<string, z.ZodType>;
type None = Record<never, never>;

/** A name in braces means the same in every path. */
const PATH_PARAMETERS = {
  agent: Name,
  member: Name,
  queue: Name,
  revision: RevisionNumber,
  version: RevisionNumber,
  approval: Id,
  call: Id,
  case: Id,
  connector: Id,
  file: Id,
  id: Id,
  proposal: Id,
  run: Id,
  schedule: Id,
  trial: Id,
  trigger: Id,
};

type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;
export type ParamsOf<Path> = Pick<typeof PATH_PARAMETERS, NamesIn<Path> & keyof typeof PATH_PARAMETERS>;

interface RouteParts<Query, Body, Headers, Answer> {
  summary: string;
  /** Its own rules, in Markdown, for OpenAPI and the reference. Neither a client nor an assistant is sent them. */
  description?: string;
  /** Under /v1 itself, and for the admins of `default`. Other routes stand under a workspace. */
  atRoot?: true;
  /** It takes no token and no Idempotency-Key, but a body under the `SIGNATURE_HEADERS`, which stand in `raw`. */
  signed?: true;
  /** It may wait for a model or a connector, or read the whole log, so a client allows it more time. */
  slow?: true;
  /** The list in its body whose items are refused one by one. */
  batch?: string;
  query?: Query;
  body?: Body;
  /** Input that travels outside the JSON: `ifMatch` and `lastEventId` as those headers, and `content` as the whole body. */
  raw?: Headers;
  /** A null answer is a 204. */
  answer: Answer;
  /** The answer's media type, where it is not JSON. */
  media?: 'application/octet-stream' | 'text/plain' | 'text/markdown' | 'text/html' | 'text/event-stream';
  /** The status when something changed. Asking for what is already so is a 200, or again a 202. */
  status?: 201 | 202;
}

/** One operation of the API. Its input is flat: path parameters, query and body are the fields of one object. */
export interface Route<Input extends z.ZodType = z.ZodType, Answer extends z.ZodType = z.ZodType> extends RouteParts<
  Shape,
  Shape,
  Shape,
  Answer
> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** Those that the path names, if any. The workspace is no part of the input. */
  params?: Shape;
  input: Input;
}

export function route<
  Line extends `${Route['method']} /${string}`,
  Answer extends z.ZodType,
  Query extends Shape = None,
  Body extends Shape = None,
  Raw extends Shape = None,
>(
  line: Line,
  parts: RouteParts<Query, Body, Raw, Answer>,
): Route<z.ZodObject<ParamsOf<Line> & Query & Body & Raw, z.core.$strict>, Answer> {
  const [method, path] = line.split(' ') as [Route['method'], string];
  const names = path.match(/(?<=\{)(?!workspace\})\w+/g) as (keyof typeof PATH_PARAMETERS)[] | null;
  const params = names ? Object.fromEntries(names.map((name) => [name, PATH_PARAMETERS[name]])) : undefined;
  const shape = { ...params, ...parts.query, ...parts.body, ...parts.raw } as ParamsOf<Line> & Query & Body & Raw;
  return { ...parts, method, path, params, input: z.strictObject(shape) as z.ZodObject<typeof shape, z.core.$strict> };
}

export type InputOf<R extends Route> = z.output<R['input']>;
export type AnswerOf<R extends Route> = z.output<R['answer']>;
