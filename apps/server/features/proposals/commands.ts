import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/proposals';
import type { TriggerEffects } from '#libs/api/routes/wiring';
import type { Candidate } from '#libs/configuration/candidate';
import type { Configuration } from '#libs/configuration/schema';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import { requireMayGoOn } from '#libs/domain/proposals/actions';
import { apply, restore, stage } from '#libs/domain/proposals/applying';
import { acceptDiagnosis, type Author, discard, openProposal, reply, retry } from '#libs/domain/proposals/conversation';
import { findProposal, lastRound } from '#libs/domain/proposals/state';
import { startTrial } from '#libs/domain/trials/starting';
import { Models } from '#libs/models/models';
import { presentProposalTo } from '#projections/proposals/present';
import { presentArmed } from '#projections/releases/present-guard';
import { presentStarted } from '#projections/releases/present-rollout';
import { presentTriggerEffects } from '#projections/scheduling/present';
import { presentTrial } from '#projections/trials/present';
import { type AnswerContext, command, type CommandContext, type Preparation } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { prepareNote, prepareNoteOfRevision } from '../releases/releases.module.js';
import { Candidates } from '../revisions/revisions.module.js';
import { Examples } from '../trials/trials.module.js';
import { needsSource } from './queries.js';

interface About {
  proposal: string;
}

function theProposal({ state, caller }: AnswerContext, { proposal }: About): SealableFields<api.Proposal> {
  return presentProposalTo(caller, state, findProposal(state, proposal));
}

function theSwitch(context: AnswerContext, about: About): SealableFields<api.Proposal & TriggerEffects> {
  const { agent } = findProposal(context.state, about.proposal);
  return { ...theProposal(context, about), ...presentTriggerEffects(context, agent) };
}

function own({ state, caller }: CommandContext, { proposal }: About): string {
  requireMayGoOn(caller, findProposal(state, proposal));
  return proposal;
}

@Handlers()
export class ProposalCommands {
  constructor(
    @Inject(Models) private readonly models: Models,
    @Inject(Candidates) private readonly candidates: Candidates,
    @Inject(Examples) private readonly examples: Examples,
  ) {}

  readonly proposeFromRun = command(routes.proposeFromRun, {
    permission: 'edit',
    needsSource,
    prepare: (preparation, input) => this.prepareAuthor(preparation, input),
    decide: (context, { run, instruction }, author) => openProposal(context, { run }, instruction, author),
    answer: (context, _input, proposal) => theProposal(context, { proposal }),
  });

  readonly proposeForAgent = command(routes.proposeForAgent, {
    permission: 'edit',
    needsSource,
    prepare: (preparation, input) => this.prepareAuthor(preparation, input),
    decide: (context, { agent, instruction }, author) => openProposal(context, { agent }, instruction, author),
    answer: (context, _input, proposal) => theProposal(context, { proposal }),
  });

  readonly replyToProposal = command(routes.replyToProposal, {
    permission: 'edit',
    needsSource,
    prepare: (preparation, input) => this.prepareAuthor(preparation, input),
    decide: (context, input, author) => reply(context, own(context, input), input.message, author),
    answer: theProposal,
  });

  readonly retryProposal = command(routes.retryProposal, {
    permission: 'edit',
    needsSource,
    prepare: (preparation, input) => this.prepareAuthor(preparation, input),
    decide: (context, input, { model }) => retry(context, own(context, input), model),
    answer: theProposal,
  });

  readonly stageProposal = command(routes.stageProposal, {
    permission: 'edit',
    needsSource,
    prepare: (preparation, input) => this.prepareChange(preparation, input),
    decide: (context, { proposal, round }, candidate) => stage(context, proposal, { candidate, round }),
    answer: theProposal,
  });

  readonly tryProposal = command(routes.tryProposal, {
    permission: 'edit',
    needsSource,
    prepare: async (preparation, input) => {
      const { agent, origin } = findProposal(preparation.workspace.writer.state, input.proposal);
      const request = await this.examples.prepare(preparation, agent, input, origin);
      return { agent, request, candidate: await this.prepareChange(preparation, input) };
    },
    *decide(context, { proposal, round }, { agent, request, candidate }) {
      const revision = yield* stage(context, proposal, { candidate, round });
      return yield* startTrial(context, context.caller, agent, revision, { ...request, proposal });
    },
    answer: ({ state, caller }, _input, trial) => presentTrial(state, caller, trial),
  });

  readonly applyProposal = command(routes.applyProposal, {
    permission: 'operate',
    needsSource,
    prepare: async (preparation, input) => {
      const candidate = await this.prepareChange(preparation, input);
      const { agent, staged } = preparation.rely((state) => findProposal(state, input.proposal));
      if (input.draftHash && staged)
        return { note: await prepareNoteOfRevision(preparation, agent, staged.revision, input) };
      return { candidate, note: await prepareNote(preparation, agent, candidate?.config ?? null, input) };
    },
    decide: (context, { proposal, round, draftHash, guard, rollout }, { candidate, note }) =>
      apply(context, proposal, { candidate, round, draftHash }, { note, guard, rollout }),
    answer(context, input) {
      const { state } = context;
      const { agent, staged } = findProposal(state, input.proposal);
      const wanted = { agent, guard: input.guard, rollout: input.rollout };
      return {
        ...theSwitch(context, input),
        ...presentArmed(state, wanted, staged?.revision),
        ...presentStarted(context, wanted, staged?.revision),
      };
    },
  });

  readonly restoreProposal = command(routes.restoreProposal, {
    permission: 'operate',
    needsSource,
    decide: (context, { proposal, reason }) => restore(context, proposal, reason),
    answer: theSwitch,
  });

  readonly acceptDiagnosis = command(routes.acceptDiagnosis, {
    permission: 'edit',
    needsSource,
    decide: (context, input) => acceptDiagnosis(context, own(context, input)),
    answer: theProposal,
  });

  readonly discardProposal = command(routes.discardProposal, {
    permission: 'edit',
    needsSource,
    decide: (context, input) => discard(context, own(context, input)),
    answer: theProposal,
  });

  private async prepareAuthor(
    preparation: Preparation,
    { model, config, hash }: { model?: string; config?: object; hash?: string },
  ): Promise<Author> {
    if (model !== undefined && config) throw new Refusal('invalid', 'Send `model` or `config`, not both.');
    if (model !== undefined && !this.models.serves(preparation.workspace.name, model)) {
      throw new Refusal(
        'invalid',
        'model: Name one as "provider:model", with a provider that the operator\'s file gives this workspace.',
      );
    }
    return { model, hash, candidate: config && (await this.candidates.prepare(preparation, config)) };
  }

  private async prepareChange(preparation: Preparation, { proposal }: About): Promise<Candidate | undefined> {
    const seal = preparation.rely((state) => lastRound(findProposal(state, proposal)).end?.config);
    const config = await preparation.content.open<Configuration | null>(sealed<Configuration>(seal));
    return config ? this.candidates.prepare(preparation, config) : undefined;
  }
}
