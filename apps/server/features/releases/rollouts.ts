import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/releases/rollouts';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { timers } from '#libs/domain/kernel/timers';
import { release } from '#libs/domain/releases/release';
import { findRollout } from '#libs/domain/releases/rollout-state';
import { ROLLOUT_TIMER } from '#libs/domain/releases/rollout-timers';
import { advanceRollout, completeRollout, steer, stopRollout } from '#libs/domain/releases/rollouts';
import { requireHash } from '#libs/domain/revisions/review';
import { findRevision } from '#libs/domain/revisions/state';
import { presentRollout } from '#projections/releases/present-rollout';
import { type AnswerContext, command } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { whenDue } from '../../platform/timers/when-due.js';
import { prepareNoteOfRevision } from './note.js';

function theRollout(
  { state, caller }: AnswerContext,
  { agent, revision }: { agent: string; revision?: number },
): Sealable<api.Rollout> {
  return presentRollout(state, findRollout(state, agent, revision), caller);
}

@Handlers()
export class RolloutHandlers {
  readonly startRollout = command(routes.startRollout, {
    permission: 'operate',
    prepare: (preparation, { agent, revision, name, description }) =>
      prepareNoteOfRevision(preparation, agent, revision, { name, description }),
    decide(context, { agent, revision, phases, settleSeconds, replaces, ifActive, hash }, note) {
      requireHash(findRevision(context.state, agent, revision), hash);
      return release(context, agent, revision, { note, replaces, ifActive, rollout: { phases, settleSeconds } });
    },
    answer: theRollout,
  });

  readonly advanceRollout = command(routes.advanceRollout, {
    permission: 'operate',
    decide: (context, { agent, ...seen }) => advanceRollout(context, agent, seen),
    answer: theRollout,
  });

  readonly completeRollout = command(routes.completeRollout, {
    permission: 'operate',
    decide: (context, { agent, ...seen }) => completeRollout(context, agent, seen),
    answer: theRollout,
  });

  readonly stopRollout = command(routes.stopRollout, {
    permission: 'operate',
    decide: (context, { agent, ...stop }) => stopRollout(context, agent, stop),
    answer: theRollout,
  });

  readonly steer = whenDue({
    kind: ROLLOUT_TIMER,
    concurrency: 16,
    // One timer stands for many steps, so it may be due again at the same time. That is more work, and no job that failed.
    async perform({ run, workspace: { writer, tail, closing } }, { id: agent, due }) {
      let length;
      do {
        length = tail.length;
        await run('@rollout', (context) => steer(context, agent));
      } while (
        tail.length > length &&
        !closing.aborted &&
        writer.state.get(timers, [ROLLOUT_TIMER, agent])?.due === due
      );
    },
  });
}
