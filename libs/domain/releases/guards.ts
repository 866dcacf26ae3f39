import { otherMode } from '../agents/settings.js';
import { findAgent, modeOf } from '../agents/state.js';
import { commonCriteria, criteriaOfRevision, measuresOn } from '../evaluations/totals.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { timeOn } from '../kernel/log-clock.js';
import { Refusal } from '../kernel/refusal.js';
import { isDue } from '../kernel/timers.js';
import { activeRevision, findRevision } from '../revisions/state.js';
import { activate, type Activation, rollBack } from './activation.js';
import type { GuardEnding } from './guard-events.js';
import {
  describeRiseIn,
  findGuard,
  type Guard,
  guardOf,
  hasSeenEnough,
  nextInLine,
  progressOf,
  type Rise,
  watchingGuard,
} from './guard-state.js';
import { GUARD_TIMER, heldUntil } from './guard-timers.js';

/** As many looks as the simulation takes. A guard that never ended would blame the revision for any later drift. */
const DEFAULT_RUNS = 1000;
/** Keeps one commit small. The guard's timer stays due for the rest. */
const PASSED_OVER_AT_ONCE = 500;

/** Activates a revision, and arms a guard in the same commit if one is wanted. */
export function* activateGuarded(
  context: Context,
  agent: string,
  number: number,
  { guard: wanted, ...activation }: Activation & { guard?: boolean | { runs?: number } },
): Decision {
  const { state } = context;
  const [before, revision] = [activeRevision(state, agent), findRevision(state, agent, number)];
  const isArmed = revision.state === 'active' && guardOf(state, agent, number) !== undefined;
  if (wanted && revision.state !== 'draft' && !isArmed) {
    throw new Refusal(
      'revision-frozen',
      `Revision ${number} has been active, and a guard watches only a draft's activation. Leave the guard out, or fork a draft from it.`,
    );
  }
  yield* activate(context, agent, number, activation);
  if (!wanted || isArmed) return;

  const common = commonCriteria(criteriaOfRevision(state, before), criteriaOfRevision(state, revision));
  const mode = modeOf(findAgent(state, agent));
  yield {
    type: 'GuardArmed',
    data: {
      agent,
      revision: number,
      version: revision.version,
      against: before.number,
      criteria: common.map(({ id }) => id),
      mode,
      baseline: measuresOn(state, before, mode, common),
      otherBaseline: measuresOn(state, before, otherMode(mode), common),
      runs: (wanted === true ? undefined : wanted.runs) ?? DEFAULT_RUNS,
    },
  };
}

export function* disarm(context: Context, agent: string): Decision {
  const guard = findGuard(context.state, agent);
  if (!guard.end) yield* endGuard(context, guard, 'disarmed');
}

/** The fold looks after every verdict. This acts on what it saw, and passes over runs that have waited too long. */
export function* keepWatch(context: Context, agent: string): Decision {
  const { state, now } = context;
  const guard = watchingGuard(state, agent);
  if (!guard) return;
  for (let passedOver = 0; passedOver < PASSED_OVER_AT_ONCE; passedOver++) {
    const progress = progressOf(state, guard);
    const { rise } = progress;
    if (rise && (heldUntil(state, guard) ?? 0) <= timeOn(state, 'uptime', now))
      return yield* rollBackOn(context, guard, rise);
    if (hasSeenEnough(guard, progress)) return yield* endGuard(context, guard, 'completed');
    const next = nextInLine(state, guard, progress);
    if (!next || !isDue(context, GUARD_TIMER, agent)) return;
    yield { type: 'GuardPassedOver', data: { agent, revision: guard.revision, run: next.run } };
  }
}

function* rollBackOn(context: Context, guard: Guard, rise: Rise): Decision {
  const { agent, revision, against } = guard;
  const { evidence } = rise;
  try {
    yield* rollBack(context, agent, { to: against, replaces: revision, reason: describeRiseIn(rise), evidence });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    yield* endGuard(context, guard, 'rollback-refused', error.message);
  }
}

function* endGuard(context: Context, { agent, revision }: Guard, ending: GuardEnding, reason?: string): Decision {
  yield { type: 'GuardEnded', data: { agent, revision, ending }, seals: { reason: sealIfGiven(context, reason) } };
}
