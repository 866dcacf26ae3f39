import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { sourceHidden } from '#libs/domain/audit/source';
import { Page } from '#libs/projection-runner/page';
import type { Call, QueryDefinition } from './endpoint.js';
import { Feed, openFeed } from './feed.js';
import { requireAny, requireInScope } from './session.js';
import { hasShortIds, withFullIds } from './short-ids.js';

export class RunQuery extends Query<unknown> {
  constructor(
    readonly definition: QueryDefinition,
    readonly call: Call,
  ) {
    super();
  }
}

/** Every query reads as of one position, which is the head at its arrival unless it names another. */
@QueryHandler(RunQuery)
export class RunQueryHandler implements IQueryHandler<RunQuery> {
  async execute({ definition, call }: RunQuery): Promise<unknown> {
    const { session } = call;
    const { workspace, caller } = session;
    requireAny(caller, definition.permission);
    if (definition.needsSource && workspace.content.hidesSource) throw sourceHidden(definition.needsSource);
    const sent = call.input() as { asOf?: number | string };
    const input = hasShortIds(sent) ? await withFullIds(session, sent) : sent;
    requireInScope(workspace.writer.state, caller, call.route?.params, input);
    if (input.asOf !== undefined) session.position = await workspace.views.resolve(input.asOf, session.position);

    const views = await workspace.views.at(definition.views, session.position);
    return workspace.content.unerased(async () => {
      const answer = await definition.answer({ workspace, caller, views }, input);
      if (answer instanceof Feed) return openFeed(answer, definition, session);
      return answer instanceof Page ? answer.open(workspace.content) : workspace.content.open(answer);
    });
  }
}
