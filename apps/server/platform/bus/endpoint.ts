import type { AnswerOf, InputOf, Route } from '#libs/api/route';
import type { Caller } from '#libs/domain/access/caller';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import type { Sealable } from '#libs/domain/kernel/sealed';
import type { StateReader } from '#libs/domain/kernel/state';
import type { Keys } from '#libs/keys/keys';
import type { Page } from '#libs/projection-runner/page';
import type { Projection } from '#libs/projection-runner/projection';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import type { ContentReader } from '../content/content-reader.js';
import type { Request } from '../http/request.js';
import type { Workspace } from '../workspaces/workspace.js';
import type { Deployment } from '../workspaces/workspaces.js';
import type { Feed } from './feed.js';
import type { Permissions, Session } from './session.js';

/** What the parts of an endpoint that run outside the writer can reach. */
export interface Surroundings {
  deployment: Deployment;
  workspace: Workspace;
  caller: Caller;
}

export interface Preparation extends Surroundings {
  keys: Keys;
  content: ContentReader;
  /** Reads a small JSON value from the state. If it differs by the command's turn, `prepare` runs again. */
  rely: <Value>(read: (state: StateReader) => Value) => Value;
}

export interface CommandContext extends Context {
  caller: Caller;
  keys: Keys;
}

export interface AnswerContext {
  deployment: Deployment;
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
  poll?(surroundings: Surroundings, input: Input, hungUp: AbortSignal): Poll;
  /** Work that needs text or I/O. */
  prepare?(preparation: Preparation, input: Input): Prepared | Promise<Prepared>;
  /** The outcome is stored for repeats, so it holds ids and never text. */
  decide(context: CommandContext, input: Input, prepared: Prepared): Decision<Outcome>;
  answer(context: AnswerContext, input: Input, outcome: Outcome): Sealable<Answer>;
  /** Work that follows the commit and precedes the answer. It runs for repeats too. */
  settle?(surroundings: Surroundings, input: Input, outcome: Outcome): Promise<unknown>;
}

export interface QueryContext extends Surroundings {
  /** As of the input's `asOf`, or else the head when the query arrived. */
  views: Snapshot;
}

type Answered<Answer> = [Answer] extends [AsyncIterable<infer Item>] ? Feed<Sealable<Item>> : Finite<Answer>;
type Finite<Answer> = Sealable<Answer> | (Answer extends { items: (infer Item)[] } ? Page<Sealable<Item>> : never);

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

export type Endpoint = {
  route: Route;
  /** For a caller with a protocol of its own, in place of a member's token and the route's input. */
  receive?: (deployment: Deployment, request: Request) => Promise<Reception>;
} & ({ command: CommandDefinition } | { query: QueryDefinition });

export function command<R extends Route, Prepared, Outcome>(
  route: R,
  definition: CommandDefinition<InputOf<R>, AnswerOf<R>, Prepared, Outcome>,
): Endpoint {
  return { route, command: definition };
}

export function query<R extends Route>(route: R, definition: QueryDefinition<InputOf<R>, AnswerOf<R>>): Endpoint {
  return { route, query: definition };
}
