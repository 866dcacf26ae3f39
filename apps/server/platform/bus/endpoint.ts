import type { IncomingHttpHeaders } from 'node:http';
import type { AnswerOf, InputOf, Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { Caller } from '#libs/domain/access/caller';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import type { Sealable } from '#libs/domain/kernel/sealed';
import type { StateReader } from '#libs/domain/kernel/state';
import type { Keys } from '#libs/keys/keys';
import type { Projection } from '#libs/projection-runner/projection';
import type { SealedAnswer, ViewQuery } from '#libs/projection-runner/query';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import type { ContentReader } from '../content/content-reader.js';
import type { Workspace } from '../workspaces/workspace.js';
import type { Feed } from './feed.js';
import type { Permissions, Session } from './session.js';
import type { Tagged } from './tagged.js';

/** What the parts of an endpoint that run outside the writer can reach. */
export interface RequestContext {
  workspace: Workspace;
  caller: Caller;
}

export interface Preparation extends RequestContext {
  keys: Keys;
  content: ContentReader;
  /** Reads a small JSON value from the state. If it differs by the command's turn, `prepare` runs again. */
  rely: <Value>(read: (state: StateReader) => Value) => Value;
}

export interface CommandContext extends Context {
  caller: Caller;
  keys: Keys;
}

export interface SystemContext {
  workspace: Workspace;
  /** Runs a decision as a part of Revline, and gives its outcome once that is durable. A refusal is thrown. */
  run: <Outcome>(actor: `@${string}`, decide: (context: CommandContext) => Decision<Outcome>) => Promise<Outcome>;
}

export interface AnswerContext {
  state: StateReader;
  caller: Caller;
  keys: Keys;
  /** The command's id. For a repeat, the first one's. */
  command: string;
  /** The server's public address, or else the one at which the caller reached it. */
  origin: () => string;
}

/** A command's wait, outside the writer, for something to do. */
export interface Poll {
  /** Follows a null outcome, and resolves to whether the command is decided again. */
  again(): Promise<boolean>;
  /** The command was refused, so what woke it is still to be done. */
  refused(): void;
}

export interface CommandDefinition<Input = unknown, Answer = unknown, Prepared = unknown, Outcome = unknown> {
  /** Any one of them is enough. */
  permission: Permissions;
  /** It is refused while source is hidden. The text completes "so …". */
  needsSource?: string;
  /** Makes it a long poll, which is not decided for a caller who has hung up. */
  poll?(requestContext: RequestContext, input: Input, hungUp: AbortSignal): Poll;
  /** Work that needs text or I/O. */
  prepare?(preparation: Preparation, input: Input): Prepared | Promise<Prepared>;
  /** The outcome is stored for repeats, so it holds ids and never text. */
  decide(context: CommandContext, input: Input, prepared: Prepared): Decision<Outcome>;
  answer(context: AnswerContext, input: Input, outcome: Outcome): Sealable<Answer>;
  /** Work that follows the commit and precedes the answer. It runs for repeats too. */
  settle?(requestContext: RequestContext, input: Input, outcome: Outcome): Promise<unknown>;
  /**
   * Work that needs the answer's text, and may follow the command with one of Revline's. It runs for repeats too. Where
   * it makes an answer null, the command is decided again.
   */
  amend?(context: SystemContext, answer: Answer): Promise<Answer>;
}

export interface QueryContext extends RequestContext {
  /** As of the input's `asOf`, or else the head when the query arrived. */
  views: Snapshot;
}

type Answered<Answer> = [Answer] extends [AsyncIterable<infer Item>]
  ? Feed<Sealable<Item>>
  : SealedAnswer<Answer> | Tagged;

export interface QueryDefinition<Input = unknown, Answer = unknown> {
  permission: Permissions;
  needsSource?: string;
  /** The views that it reads, and so waits for. */
  views: Projection[];
  answer(context: QueryContext, input: Input): Answered<Answer> | Promise<Answered<Answer>>;
}

/** What a request comes to. Without a session it asks for nothing but its acknowledgement. */
export interface Reception {
  session?: Session;
  input?: () => unknown;
  /** The body of a 200, in place of the route's answer. */
  acknowledgement?: object | '';
}

export interface RawRequest {
  params: Record<string, string>;
  query: Record<string, unknown>;
  headers: IncomingHttpHeaders;
  body: Buffer | undefined;
}

/** One use of an endpoint, from HTTP or from Revline itself. */
export interface Call {
  session: Session;
  route?: Route;
  /** Parses and validates. It is asked only once the caller is known to have the permission. */
  input(): unknown;
  /** The size of the input as it was sent. */
  bytes?: number;
  idempotencyKey?: string;
  origin?: () => string;
  /** Gives a signal that aborts once nobody is left to hear the answer. */
  hangUp?(): AbortSignal;
}

export class CommandEndpoint {
  constructor(
    readonly route: Route,
    readonly command: CommandDefinition,
    /** For a caller with a protocol of its own, in place of a member's token and the route's input. */
    readonly receive?: (request: RawRequest) => Promise<Reception>,
  ) {}
}

export class QueryEndpoint {
  constructor(
    readonly route: Route,
    readonly query: QueryDefinition,
  ) {}
}

export type Endpoint = CommandEndpoint | QueryEndpoint;

export function command<R extends Route, Prepared, Outcome>(
  route: R,
  definition: CommandDefinition<InputOf<R>, AnswerOf<R>, Prepared, Outcome>,
): Endpoint {
  return new CommandEndpoint(route, definition);
}

export function query<R extends Route>(route: R, definition: QueryDefinition<InputOf<R>, AnswerOf<R>>): Endpoint {
  return new QueryEndpoint(route, definition);
}

/** Puts a projection's queries on the QueryBus, for callers with this permission. */
export function serve(permission: Permissions, queries: ViewQuery[], needsSource?: string): Endpoint[] {
  return queries.map(({ name, ...rest }) => new QueryEndpoint(routes[name], { permission, needsSource, ...rest }));
}
