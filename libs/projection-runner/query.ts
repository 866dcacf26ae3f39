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
  workspace: { name: string; log: Pick<EventLog, 'pick' | 'read'> };
}

/** An answer with seals in place of text, which the server opens. */
export type SealedAnswer<Answer> =
  Sealable<Answer> | (Answer extends { items: (infer Item)[] } ? Page<Sealable<Item>> : never);

type Answer<R extends Route> = (
  context: ViewContext,
  input: InputOf<R>,
) => SealedAnswer<AnswerOf<R>> | Promise<SealedAnswer<AnswerOf<R>>>;

export interface ViewQuery {
  name: keyof Routes;
  views: Projection[];
  answer(context: ViewContext, input: unknown): unknown;
}

/** Queries that read these views, and so wait for them. Each has the name of its route, which gives it its types. */
export function queriesOn(
  views: Projection[],
  answers: { [Name in keyof Routes]?: Answer<Routes[Name]> },
): ViewQuery[] {
  return Object.entries(answers).map(([name, answer]) => ({ name, views, answer }) as ViewQuery);
}
