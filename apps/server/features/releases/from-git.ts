import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type { FileAnswer } from '#libs/api/routes/releases/from-git';
import { GuardRequest } from '#libs/api/routes/releases/guards';
import type { RolloutRequest } from '#libs/api/routes/releases/rollouts';
import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { may, requirePermission } from '#libs/domain/access/caller';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { type FileOutcome, importVersion, push } from '#libs/domain/releases/from-git';
import { findRevision, findVersion } from '#libs/domain/revisions/state';
import { unenforcedAmong } from '#libs/domain/tools/catalog';
import { presentAgent } from '#projections/agents/present';
import { presentArmed } from '#projections/releases/present-guard';
import { presentStarted } from '#projections/releases/present-rollout';
import { presentSummary } from '#projections/revisions/present';
import { presentTriggerEffects } from '#projections/scheduling/present';
import { type AnswerContext, command, type Preparation } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Candidates } from '../revisions/revisions.module.js';
import { nothingToGuard } from './activation.js';
import { prepareNote } from './note.js';

function presentOutcome(
  context: AnswerContext,
  input: { agent: string; guard?: GuardRequest; rollout?: RolloutRequest },
  outcome: FileOutcome,
): Sealable<FileAnswer> {
  const { state, caller } = context;
  const { agent } = input;
  const revision = findRevision(state, agent, outcome.revision);
  return {
    result: outcome.result,
    awaitingReview: outcome.awaitingReview ?? false,
    agent: presentAgent(state, agent, caller),
    revision: presentSummary(state, revision, caller),
    unenforced: unenforcedAmong(state, findVersion(state, revision).manifest),
    ...presentTriggerEffects(context, agent),
    ...presentArmed(state, input, outcome.revision),
    ...presentStarted(context, input, outcome.revision),
  };
}

@Handlers()
export class GitHandlers {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly pushAgentFile = command(routes.pushAgentFile, {
    permission: 'edit',
    prepare: (preparation, { agent, config, name, description }) =>
      this.prepareFile(preparation, agent, config, { name, description }),
    decide(context, input, file) {
      const { agent, live = false, replaces, guard, rollout, provenance, name, description } = input;
      const activate = input.activate === true || Boolean(rollout);
      if (guard && !activate && !live) throw nothingToGuard();
      if (activate || live) requirePermission(context.caller, 'operate');
      const draftNote = (name ?? description) === undefined ? undefined : { name, description };
      return push(context, agent, {
        ...file,
        draftNote,
        activate: activate || live,
        live,
        replaces,
        guard,
        rollout,
        provenance,
      });
    },
    answer: presentOutcome,
  });

  readonly importCommit = command(routes.importCommit, {
    permission: 'edit',
    prepare: (preparation, { agent, config, provenance }) =>
      this.prepareFile(preparation, agent, config, { description: provenance.subject }),
    decide: (context, { agent, provenance, import: id, guard }, file) =>
      importVersion(context, agent, {
        ...file,
        provenance,
        commit: context.keys.digest('commit', provenance.commit),
        import: id,
        guard,
        mayActivate: may(context.caller, 'operate'),
      }),
    answer: presentOutcome,
  });

  private async prepareFile(
    preparation: Preparation,
    agent: string,
    config: object,
    given: Partial<Note>,
  ): Promise<{ candidate: Candidate; note: Note }> {
    const candidate = await this.candidates.prepare(preparation, config);
    return { candidate, note: await prepareNote(preparation, agent, candidate.config, given) };
  }
}
