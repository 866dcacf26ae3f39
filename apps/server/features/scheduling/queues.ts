import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/scheduling/queues';
import { type Caller, sees } from '#libs/domain/access/caller';
import { agents } from '#libs/domain/agents/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { addCase, createQueue, endPostponement, reopen } from '#libs/domain/queues/decisions';
import { type Case, cases, findCase, findQueue, noSuchQueue } from '#libs/domain/queues/state';
import { POSTPONEMENT_TIMER } from '#libs/domain/queues/waiting';
import { activeRevision, findVersion } from '#libs/domain/revisions/state';
import { reopenHandled, requireLeft } from '#libs/domain/scheduling/reopening';
import { listPage } from '#libs/projection-runner/page';
import { presentReopening } from '#projections/queues/present';
import { caseList, queueList, queuesView } from '#projections/queues/projection';
import { revisionsView } from '#projections/revisions/projection';
import { toolsView } from '#projections/tools/projection';
import { type AnswerContext, command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { decideWhenDue } from '../../platform/timers/when-due.js';

/** A scoped token reaches the queues that the active revisions of its agents consume. Undefined means all. */
function queuesInReach(state: RecordReader, caller: Caller): string[] | undefined {
  return caller.agents
    ?.filter((agent) => state.get(agents, [agent])?.activeRevision)
    .flatMap((agent) => findVersion(state, activeRevision(state, agent)).manifest.queues);
}

function reached(state: RecordReader, caller: Caller, queue: string): string {
  if (queuesInReach(state, caller)?.includes(queue) === false) throw noSuchQueue(queue);
  return findQueue(state, queue).name;
}

function presentCase(caller: Caller, found: Case): Sealable<api.Case> {
  const { id, queue, status, priority, addedBy, addedAt } = found;
  const last = found.last && sees(caller, found.last.agent) ? found.last : undefined;
  return {
    id,
    queue,
    status,
    priority,
    input: sealed(found.input),
    run: last?.run ?? null,
    agent: last?.agent ?? null,
    revision: last?.revision ?? null,
    postponedUntil: found.postponedUntil ?? null,
    heldFor: found.heldFor ?? null,
    addedBy,
    addedAt,
  };
}

/** By its id alone: before a repeat is answered, it may have been handed to another queue. */
function theCase({ state, caller }: AnswerContext, id: string): Sealable<api.Case> {
  return presentCase(caller, recorded(state, cases, [id]));
}

const views = [queuesView, revisionsView];

@Handlers()
export class QueueHandlers {
  readonly createQueue = command(routes.createQueue, {
    permission: 'createQueues',
    decide: (context, { name }) => createQueue(context, name),
    answer: ({ state }, { name }) => findQueue(state, name),
  });

  readonly listQueues = query(routes.listQueues, {
    permission: 'readAgents',
    views,
    answer: ({ views, caller }, paging) =>
      listPage(views, queueList, paging, { where: { queue: queuesInReach(views, caller) } }, (queue) => queue),
  });

  readonly getQueue = query(routes.getQueue, {
    permission: 'readAgents',
    views,
    answer: ({ views, caller }, { queue }) => findQueue(views, reached(views, caller, queue)),
  });

  readonly addCase = command(routes.addCase, {
    permission: 'operate',
    decide: (context, { queue, input, priority }) =>
      addCase(context, reached(context.state, context.caller, queue), input, priority),
    answer: (context, _input, id) => theCase(context, id),
  });

  readonly listCases = query(routes.listCases, {
    permission: 'readAgents',
    views,
    answer({ views, caller }, { queue, status, ...paging }) {
      const where = { queue: reached(views, caller, queue), status };
      return listPage(views, caseList, paging, { where }, (found) => presentCase(caller, found));
    },
  });

  readonly getCase = query(routes.getCase, {
    permission: 'readAgents',
    views,
    answer: ({ views, caller }, { queue, case: id }) =>
      presentCase(caller, findCase(views, reached(views, caller, queue), id)),
  });

  readonly previewReopenCase = query(routes.previewReopenCase, {
    permission: 'readAgents',
    views: [...views, toolsView],
    answer: (context, { queue, case: id }) =>
      presentReopening(context, findCase(context.views, reached(context.views, context.caller, queue), id)),
  });

  readonly reopenCase = command(routes.reopenCase, {
    permission: 'operate',
    decide: ({ state, caller }, { queue, case: id, seenThrough }) =>
      reopen(state, findCase(state, reached(state, caller, queue), id), seenThrough),
    answer: (context, { case: id }) => theCase(context, id),
  });

  readonly previewReopenHandledCases = query(routes.previewReopenHandledCases, {
    permission: 'readAgents',
    views: [...views, toolsView],
    answer(context, { agent, revision, ...paging }) {
      requireLeft(context.views, agent, revision);
      const where = { handledBy: `${agent} ${revision}` };
      return listPage(context.views, caseList, paging, { where }, (found) => presentReopening(context, found));
    },
  });

  readonly reopenHandledCases = command(routes.reopenHandledCases, {
    permission: 'operate',
    decide: (context, { agent, revision, ...page }) => reopenHandled(context, agent, revision, page),
    answer: (_context, _input, outcome) => outcome,
  });

  readonly endPostponement = decideWhenDue(POSTPONEMENT_TIMER, endPostponement);
}
