import { routes } from '#libs/api/routes';
import { findGuard } from '#libs/domain/releases/guard-state';
import { GUARD_TIMER } from '#libs/domain/releases/guard-timers';
import { disarm, dismiss, keepWatch } from '#libs/domain/releases/guards';
import { presentGuard } from '#projections/releases/present-guard';
import { command } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { whenDue } from '../../platform/timers/when-due.js';

@Handlers()
export class GuardHandlers {
  readonly disarmGuard = command(routes.disarmGuard, {
    permission: 'operate',
    decide: (context, { agent }) => disarm(context, agent),
    answer: ({ state }, { agent }) => presentGuard(state, findGuard(state, agent)),
  });

  readonly dismissGuard = command(routes.dismissGuard, {
    permission: 'operate',
    decide: (context, { agent, revision }) => dismiss(context, agent, revision),
    answer: ({ state }, { agent, revision }) => presentGuard(state, findGuard(state, agent, revision)),
  });

  readonly keepWatch = whenDue({
    kind: GUARD_TIMER,
    concurrency: 16,
    perform: ({ run }, { id: agent }) => run('@guard', (context) => keepWatch(context, agent)),
  });
}
