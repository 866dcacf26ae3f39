import type { Context, Decision } from '#libs/domain/kernel/decision';
import { endPostponement } from '#libs/domain/queues/decisions';
import { POSTPONEMENT_TIMER } from '#libs/domain/queues/waiting';
import { DEADLINE_TIMER } from '#libs/domain/runs/in-flight';
import { expireOverdue } from '#libs/domain/runs/patience';
import { enforceLimits } from '#libs/domain/runs/reporting';
import { PATIENCE_TIMER } from '#libs/domain/runs/waiting';
import { TICK_TIMER } from '#libs/domain/scheduling/schedule-state';
import { tick } from '#libs/domain/scheduling/ticking';
import { pulse } from '../../platform/timers/pulse.js';
import type { Reactor } from '../../platform/timers/reactor.js';
import { whenDue } from '../../platform/timers/when-due.js';
import { watchLeases } from './lease-watch.js';

/** As many as one commit takes. */
const DECIDED_AT_ONCE = 500;

function decideWhenDue(kind: string, decide: (context: Context, id: string) => Decision): Reactor {
  return whenDue({
    kind,
    concurrency: DECIDED_AT_ONCE,
    perform: ({ run }, { id }) => run('@scheduler', (context) => decide(context, id)),
  });
}

/** Every node runs all of it. Each part only proposes, and a decision says whether the work is still owed. */
export const scheduler: Reactor[] = [
  pulse,
  watchLeases,
  decideWhenDue(PATIENCE_TIMER, expireOverdue),
  decideWhenDue(DEADLINE_TIMER, enforceLimits),
  decideWhenDue(TICK_TIMER, tick),
  decideWhenDue(POSTPONEMENT_TIMER, endPostponement),
];
