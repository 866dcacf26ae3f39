import { routes } from '#libs/api/routes';
import type { GuardRequest } from '#libs/api/routes/releases/guards';
import type * as api from '#libs/api/routes/revisions/revisions';
import { toCandidate } from '#libs/configuration/candidate';
import type { Configuration } from '#libs/configuration/schema';
import { requirePermission } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { requireStillActive, rollBack } from '#libs/domain/releases/activation';
import { findGuard } from '#libs/domain/releases/guard-state';
import { activateGuarded } from '#libs/domain/releases/guards';
import { abandon, discardEdits, edit, fork, save } from '#libs/domain/revisions/drafts';
import { requireIntact } from '#libs/domain/revisions/intact';
import { approve, requireHash } from '#libs/domain/revisions/review';
import { activeRevision, findRevision, findVersion } from '#libs/domain/revisions/state';
import { canonical } from '#libs/event-log/format';
import { type AnswerContext, command, type Endpoint } from '../../platform/bus/endpoint.js';
import { prepareNote, prepareNoteOfRevision } from '../releases/note.js';
import { presentGuard } from '../releases/present-guard.js';
import { prepareCandidate, requireSource } from './candidate.js';
import { versionIn } from './entity-tag.js';
import { presentEdits, presentRevision, presentSwitch } from './present.js';

interface About {
  agent: string;
  guard?: GuardRequest;
}

function theRevision(
  { state, caller }: AnswerContext,
  { agent, revision }: About & { revision: number },
): Sealable<api.Revision> {
  return presentRevision(state, findRevision(state, agent, revision), caller);
}

function theOutcome(context: AnswerContext, { agent, guard }: About, revision: number): Sealable<api.SwitchedRevision> {
  const { state } = context;
  const answer = presentSwitch(context, agent, revision);
  return guard ? { ...answer, guard: presentGuard(state, findGuard(state, agent, revision)) } : answer;
}

export const revisionCommands: Endpoint[] = [
  command(routes.forkRevision, {
    permission: 'edit',
    async prepare(preparation, { agent, from, fromVersion, config, activate: activates, guard, name, description }) {
      if (guard && !activates)
        throw new Refusal('invalid', 'A guard watches an activation. Send `activate: true` with it.');
      const candidate = config && (await prepareCandidate(preparation, config));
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
    *decide(context, { agent, from, fromVersion, replaces, guard, name, description }, { candidate, activationNote }) {
      if (activationNote) requirePermission(context.caller, 'operate');
      requireStillActive(context.state, agent, replaces);
      const note = activationNote || (name ?? description) === undefined ? undefined : { name, description };
      if (from && !candidate)
        requireIntact(context.state, findRevision(context.state, agent, from), 'be forked as it is', fromVersion);
      const revision = yield* fork(context, agent, { from, fromVersion, note });
      if (candidate) yield* save(context, agent, revision, { candidate, baseVersion: 1 });
      if (activationNote) yield* activateGuarded(context, agent, revision, { note: activationNote, guard });
      return revision;
    },
    answer: theOutcome,
  }),
  command(routes.saveRevision, {
    permission: 'edit',
    prepare: (preparation, { config }) => prepareCandidate(preparation, config),
    decide: (context, { agent, revision, ifMatch }, candidate) =>
      save(context, agent, revision, { candidate, baseVersion: versionIn(ifMatch, revision) }),
    answer: theRevision,
  }),
  command(routes.abandonDraft, {
    permission: 'edit',
    decide: (context, { agent, revision }) => abandon(context, agent, revision),
    answer: theRevision,
  }),
  command(routes.putEdits, {
    permission: 'edit',
    prepare({ keys }, { config }) {
      requireSource(config);
      const { faults, hash } = toCandidate(config, keys.digest);
      return faults.length === 0 ? hash : keys.digest('configuration', canonical({ unsound: config }));
    },
    decide: (context, { agent, revision, config, baseVersion }, hash) =>
      edit(context, agent, revision, { config, hash, baseVersion }),
    answer: ({ state, caller }, { agent, revision }) => presentEdits(state, agent, revision, caller.name),
  }),
  command(routes.discardEdits, {
    permission: 'edit',
    decide: (context, { agent, revision }) => discardEdits(context, agent, revision),
    answer: theRevision,
  }),
  command(routes.approveRevision, {
    permission: 'operate',
    decide: (context, { agent, revision, hash }) => approve(context, agent, revision, hash),
    answer: theRevision,
  }),
  command(routes.activateRevision, {
    permission: 'operate',
    prepare: (preparation, { agent, revision, name, description }) =>
      prepareNoteOfRevision(preparation, agent, revision, { name, description }),
    *decide(context, { agent, revision, replaces, hash, guard, name, description }, note) {
      requireHash(findRevision(context.state, agent, revision), hash);
      yield* activateGuarded(context, agent, revision, { note, replaces, guard, reason: description ?? name });
    },
    answer: (context, input) => theOutcome(context, input, input.revision),
  }),
  command(routes.rollBack, {
    permission: 'operate',
    decide: (context, { agent, ...rollback }) => rollBack(context, agent, rollback),
    answer: theOutcome,
  }),
];
