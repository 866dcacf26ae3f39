import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/scheduling/queues';
import { hashLabels } from '#libs/domain/kernel/labels';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import { addCase, createQueue, endPostponement, reopen } from '#libs/domain/queues/decisions';
import { cases, findCase, findQueue } from '#libs/domain/queues/state';
import { POSTPONEMENT_TIMER } from '#libs/domain/queues/waiting';
import { queueInReach, reopenHandled } from '#libs/domain/scheduling/cases';
import { presentCase } from '#projections/queues/present';
import { queueQueries } from '#projections/queues/queries';
import { type AnswerContext, command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { decideWhenDue } from '../../platform/timers/when-due.js';

/** By its id alone: before a repeat is answered, it may have been handed to another queue. */
function theCase({ state, caller }: AnswerContext, id: string): Sealable<api.Case> {
  return presentCase(caller, recorded(state, cases, [id]));
}

@Handlers()
export class QueueHandlers {
  readonly queries = serve('readAgents', queueQueries);

  readonly createQueue = command(routes.createQueue, {
    permission: 'createQueues',
    decide: (context, { name }) => createQueue(context, name),
    answer: ({ state }, { name }) => findQueue(state, name),
  });

  readonly addCase = command(routes.addCase, {
    permission: 'operate',
    decide: (context, { queue, input, priority, ...labels }) =>
      addCase(
        context,
        queueInReach(context.state, context.caller, queue),
        input,
        priority,
        hashLabels(context.keys, labels),
      ),
    answer: (context, _input, id) => theCase(context, id),
  });

  readonly reopenCase = command(routes.reopenCase, {
    permission: 'operate',
    decide: ({ state, caller }, { queue, case: id, seenThrough }) =>
      reopen(state, findCase(state, queueInReach(state, caller, queue), id), seenThrough),
    answer: (context, { case: id }) => theCase(context, id),
  });

  readonly reopenHandledCases = command(routes.reopenHandledCases, {
    permission: 'operate',
    decide: (context, { agent, revision, ...page }) => reopenHandled(context, agent, revision, page),
    answer: (_context, _input, outcome) => outcome,
  });

  readonly endPostponement = decideWhenDue(POSTPONEMENT_TIMER, endPostponement);
}
