import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type { GuardRequest } from '#libs/api/routes/releases/guards';
import type * as api from '#libs/api/routes/revisions/revisions';
import type { Configuration } from '#libs/configuration/schema';
import { requirePermission } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import { requireStillActive, rollBack } from '#libs/domain/releases/activation';
import { release } from '#libs/domain/releases/release';
import { fork, save } from '#libs/domain/revisions/drafts';
import { requireIntact } from '#libs/domain/revisions/intact';
import { requireHash } from '#libs/domain/revisions/review';
import { activeRevision, findRevision, findVersion } from '#libs/domain/revisions/state';
import { presentArmed } from '#projections/releases/present-guard';
import { presentRevision } from '#projections/revisions/present';
import { presentTriggerEffects } from '#projections/scheduling/present';
import { type AnswerContext, command } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Candidates } from '../revisions/revisions.module.js';
import { prepareNote, prepareNoteOfRevision } from './note.js';

export function presentSwitch(
  context: AnswerContext,
  input: { agent: string; guard?: GuardRequest },
  number: number,
): SealableFields<api.SwitchedRevision> {
  const { agent } = input;
  const revision = presentRevision(context.state, findRevision(context.state, agent, number), context.caller);
  return Object.assign(revision, presentTriggerEffects(context, agent), presentArmed(context.state, input, number));
}

export function nothingToGuard(): Refusal {
  return new Refusal('invalid', 'A guard watches an activation. Send `activate: true` with it.');
}

@Handlers()
export class ActivationHandlers {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly forkRevision = command(routes.forkRevision, {
    permission: 'edit',
    prepare: async (
      preparation,
      { agent, from, fromVersion, config, activate: activates, guard, name, description },
    ) => {
      if (guard && !activates) throw nothingToGuard();
      const candidate = config && (await this.candidates.prepare(preparation, config));
      if (!activates) return { candidate };
      const source = (): string =>
        preparation.rely(
          (state) =>
            findVersion(state, from ? findRevision(state, agent, from) : activeRevision(state, agent), fromVersion)
              .config,
        );
      const next = candidate?.config ?? sealed<Configuration>(source());
      return { candidate, activationNote: await prepareNote(preparation, agent, next, { name, description }) };
    },
    *decide(
      context,
      { agent, from, fromVersion, keepBase, replaces, guard, name, description },
      { candidate, activationNote },
    ) {
      if (activationNote) requirePermission(context.caller, 'operate');
      requireStillActive(context.state, agent, { replaces });
      const note = activationNote || (name ?? description) === undefined ? undefined : { name, description };
      if (from && !candidate)
        requireIntact(context.state, findRevision(context.state, agent, from), 'be forked as it is', fromVersion);
      const revision = yield* fork(context, agent, { from, fromVersion, keepBase, note });
      if (candidate) yield* save(context, agent, revision, { candidate, baseVersion: 1 });
      if (activationNote) yield* release(context, agent, revision, { note: activationNote, guard, replaces });
      return revision;
    },
    answer: presentSwitch,
  });

  readonly activateRevision = command(routes.activateRevision, {
    permission: 'operate',
    prepare: (preparation, { agent, revision, name, description }) =>
      prepareNoteOfRevision(preparation, agent, revision, { name, description }),
    *decide(context, { agent, revision, replaces, ifActive, hash, guard, name, description }, note) {
      requireHash(findRevision(context.state, agent, revision), hash);
      yield* release(context, agent, revision, { note, replaces, ifActive, guard, reason: description ?? name });
    },
    answer: (context, input) => presentSwitch(context, input, input.revision),
  });

  readonly rollBack = command(routes.rollBack, {
    permission: 'operate',
    decide: (context, { agent, ...rollback }) => rollBack(context, agent, rollback),
    answer: presentSwitch,
  });
}
