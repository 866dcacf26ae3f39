import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { sourceHidden } from '#libs/domain/audit/source';
import { Page } from '#libs/projection-runner/page';
import type { Call, QueryDefinition } from './endpoint.js';
import { Feed, openFeed } from './feed.js';
import { requireAny, requireInScope, type Session } from './session.js';
import { hasShortIds, withFullIds } from './short-ids.js';
import { Tagged, waitForChange } from './tagged.js';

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
    const sent = call.input() as { asOf?: number | string; waitSeconds?: number };
    const input = hasShortIds(sent) ? await withFullIds(session, sent) : sent;
    requireInScope(workspace.writer.state, caller, call.route?.params, input);
    if (input.asOf !== undefined) session.position = await workspace.views.resolve(input.asOf, session.position);

    if (!input.waitSeconds || input.asOf !== undefined) return answerOf(definition, session, input);

    const { clock } = workspace;
    const deadline = clock.monotonic() + input.waitSeconds * 1000;
    const wait = { deadline, hungUp: call.hangUp?.() ?? workspace.closing };
    for (;;) {
      const answer = await answerOf(definition, session, input);
      const waits = answer instanceof Tagged && answer.json === null && clock.monotonic() < deadline;
      if (!waits || !(await waitForChange(call, definition, input, answer.changedBy(), wait))) return answer;
    }
  }
}

async function answerOf(definition: QueryDefinition, session: Session, input: unknown): Promise<unknown> {
  const { workspace, caller } = session;
  const { content } = workspace;
  const views = await workspace.views.at(definition.views, session.position);
  return content.unerased(async () => {
    const answer = await definition.answer({ workspace, caller, views }, input);
    if (answer instanceof Feed) return openFeed(answer, definition, session);
    if (answer instanceof Tagged) return answer;
    return answer instanceof Page ? answer.open(content) : content.open(answer);
  });
}
