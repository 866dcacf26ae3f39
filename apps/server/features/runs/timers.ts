import { DEADLINE_TIMER } from '#libs/domain/runs/in-flight';
import { expireOverdue } from '#libs/domain/runs/ending';
import { enforceLimits } from '#libs/domain/runs/reporting';
import { PATIENCE_TIMER } from '#libs/domain/runs/waiting';
import { Handlers } from '../../platform/discovery/handlers.js';
import { decideWhenDue } from '../../platform/timers/when-due.js';
import { watchLeases } from './lease-watch.js';

@Handlers()
export class RunTimers {
  readonly watchLeases = watchLeases;
  readonly expire = decideWhenDue(PATIENCE_TIMER, expireOverdue);
  readonly enforceLimits = decideWhenDue(DEADLINE_TIMER, enforceLimits);
}
