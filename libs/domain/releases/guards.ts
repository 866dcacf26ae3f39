import { otherMode } from '../agents/settings.js';
import { findAgent, modeOf } from '../agents/state.js';
import { commonCriteria, criteriaOfRevision } from '../evaluations/totals.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { timeOn } from '../kernel/log-clock.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import type { Revision } from '../revisions/state.js';
import { rollBack } from './activation.js';
import { unitMeasuresOn } from './guard-conversations.js';
import type { GuardEnding } from './guard-events.js';
import { sharedBy } from './guard-excuses.js';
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
import { knownGood } from './known-good.js';

/** As many looks as the simulation takes. A guard that never ended would blame the revision for any later drift. */
const DEFAULT_RUNS = 1000;
/** Keeps one commit small. The guard's timer stays due for the rest. */
const PASSED_OVER_AT_ONCE = 500;

export type WantedGuard = boolean | { runs?: number };

/** Has the revision that was just released watched against the last known-good one. A guard that watches it goes on. */
export function* armGuard(context: Context, revision: Revision, wanted: Exclude<WantedGuard, false>): Decision {
  const { state } = context;
  const { agent, number, version } = revision;
  if (watchingGuard(state, agent)) return;
  const before = knownGood(state, agent);
  if (!before) {
    throw new Refusal(
      'nothing-to-roll-back-to',
      `No revision before revision ${number} of "${agent}" is known to be good, so a guard could not roll back. Leave the guard out.`,
    );
  }
  const common = commonCriteria(criteriaOfRevision(state, before), criteriaOfRevision(state, revision));
  const mode = modeOf(findAgent(state, agent));
  yield {
    type: 'GuardArmed',
    data: {
      agent,
      revision: number,
      version,
      against: before.number,
      criteria: common.map(({ id }) => id),
      mode,
      baseline: unitMeasuresOn(state, before, mode, common),
      otherBaseline: unitMeasuresOn(state, before, otherMode(mode), common),
      shared: sharedBy(context, before, revision),
      runs: (wanted === true ? undefined : wanted.runs) ?? DEFAULT_RUNS,
    },
  };
}

/** A repeat of a guarded release passes. Anything else is refused, so that nobody believes in a guard that is not there. */
export function requireGuarded(state: RecordReader, revision: Revision): void {
  if (revision.state === 'active' && guardOf(state, revision.agent, revision.number)) return;
  throw new Refusal(
    'revision-frozen',
    `Revision ${revision.number} has been active, and a guard watches only a draft's activation or a promotion. Leave the guard out, or fork a draft from it.`,
  );
}

export function* disarm(context: Context, agent: string): Decision {
  const guard = findGuard(context.state, agent);
  if (!guard.end) yield* endGuard(context, guard, 'disarmed');
}

/** By default the latest. Naming the revision keeps a later rollback from being dismissed unseen. */
export function* dismiss({ state }: Context, agent: string, revision?: number): Decision {
  const guard = findGuard(state, agent, revision);
  if (guard.unheeded) yield { type: 'GuardDismissed', data: { agent, revision: guard.revision } };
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
