import type { AnswerOf, InputOf, Route } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import type { Caller } from '#libs/domain/access/caller';
import type { Sealable } from '#libs/domain/kernel/sealed';
import type { EventLog } from '#libs/event-log/event-log';
import type { Page } from './page.js';
import type { Projection } from './projection.js';
import type { Snapshot } from './snapshot.js';

/** All that a projection's query can reach. Neither the write state nor any text is among it. */
export interface ViewContext {
  /** As of the input's `asOf`, or else the head when the query arrived. */
  views: Snapshot;
  caller: Caller;
  workspace: { name: string; log: Pick<EventLog, 'pick'> };
}

/** An answer with seals in place of text, which the server opens. */
export type SealedAnswer<Answer> =
  Sealable<Answer> | (Answer extends { items: (infer Item)[] } ? Page<Sealable<Item>> : never);

interface Query<R extends Route> {
  /** The views that it reads, and so waits for. */
  views: Projection[];
  answer(context: ViewContext, input: InputOf<R>): SealedAnswer<AnswerOf<R>> | Promise<SealedAnswer<AnswerOf<R>>>;
}

/** Each under the name of its route, which gives it its types. */
export type Queries = { [Name in keyof Routes]?: Query<Routes[Name]> };
