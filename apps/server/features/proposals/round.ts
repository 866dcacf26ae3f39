import { Inject, Injectable } from '@nestjs/common';
import { runLoop } from '#libs/agent-loop/loop';
import { patiently } from '#libs/agent-loop/patience';
import { asStep } from '#libs/agent-loop/transcript';
import type * as api from '#libs/api/routes/proposals';
import type { Candidate } from '#libs/configuration/candidate';
import { LIMITS } from '#libs/configuration/limits';
import type { Configuration } from '#libs/configuration/schema';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { RoundResult } from '#libs/domain/proposals/revising';
import { findProposal, lastRound, REVISER } from '#libs/domain/proposals/state';
import { requireSound } from '#libs/domain/revisions/save-checks';
import { findRevision } from '#libs/domain/revisions/state';
import { recordSteps } from '#libs/domain/runs/reporting';
import { findRun } from '#libs/domain/runs/state';
import type { Answer, Message, Prompt } from '#libs/models/conversation';
import { ModelError } from '#libs/models/model-error';
import { Models } from '#libs/models/models';
import { presentProposal } from '#projections/proposals/present';
import type { Reading } from '../../platform/content/reading.js';
import type { ReactorContext } from '../../platform/timers/reactor.js';
import { Candidates } from '../revisions/revisions.module.js';
import { writeOut, type WrittenChange } from './authoring.js';
import { Dossier } from './dossier.js';
import { KnownSecrets } from './known-secrets.js';
import { conversationOf, REVISER_TASK } from './reviser-prompt.js';
import { endingTools, readingTools } from './reviser-tools.js';

/** Short, since somebody is waiting, and can retry. */
const PAUSES_MILLISECONDS = [500, 2000];
const CHARACTERS_A_TOKEN = 4;

function pastLimit(limit: string): ModelError {
  return new ModelError(`The model came to no question, change or diagnosis within the limit of ${limit}.`, false);
}

/** Each call is paid for before it is made, by its length, and then by the provider's count if that is higher. */
function budgeted(generate: (prompt: Prompt) => Promise<Answer>): typeof generate {
  let tokens = 0;
  return async (prompt) => {
    const estimate =
      JSON.stringify(prompt, (key, value: unknown) => (key === 'original' ? undefined : value)).length /
      CHARACTERS_A_TOKEN;
    if (tokens + estimate > LIMITS.reviserTokens) throw pastLimit(`${LIMITS.reviserTokens} tokens`);
    const answer = await generate(prompt);
    tokens += Math.max(estimate, answer.usage.inputTokens + answer.usage.outputTokens);
    return answer;
  };
}

/** What was read is not copied into the reviser's transcript, so that erasing it leaves no copy there. */
function withoutEvidence(message: Message): Message {
  if (message.role !== 'tool' || message.isError) return message;
  return { ...message, text: `[${message.text.length} characters were read]` };
}

/** Why nothing more that the model says may go on record, if that is so. */
export function lossOf(reading: Reading, state: RecordReader): string | undefined {
  const lost = reading.lossIn(state);
  return (
    lost && `Text of ${lost} was erased after the reviser read it, so its answer is dropped. Retry with what is left.`
  );
}

@Injectable()
export class Rounds {
  constructor(
    @Inject(Models) private readonly models: Models,
    @Inject(Candidates) private readonly candidates: Candidates,
    @Inject(KnownSecrets) private readonly secrets: KnownSecrets,
  ) {}

  /** Works on a proposal's last round, in its internal run. */
  async workOn(
    reactor: ReactorContext,
    id: string,
    run: string,
    reading: Reading,
    signal: AbortSignal,
  ): Promise<RoundResult> {
    const { workspace } = reactor;
    const proposal = findProposal(workspace.writer.state, id);
    const base = findRevision(workspace.writer.state, proposal.agent, lastRound(proposal).base);
    const { config, model } = await reading.open<{ config: Configuration | null; model: string | null }>(
      'the request',
      {
        config: sealed<Configuration>(base.config),
        model: sealed<string>(lastRound(proposal).model),
      },
    );
    if (!config || !model) throw new ModelError("The model's name, or the configuration, was erased.", false);

    const dossier = new Dossier(
      workspace,
      reading,
      await this.secrets.redactorFor(workspace),
      proposal.agent,
      proposal.origin,
    );
    const configuration = await dossier.redactor.redact(config);
    const evidence = { agent: proposal.agent, revision: base.number, configuration, run: await dossier.run() };
    const { rounds } = await dossier.read<api.ProposalContent>(
      'the conversation',
      presentProposal(workspace.writer.state, proposal),
    );

    const check = async (change: WrittenChange): Promise<Candidate> => {
      const candidate = await this.candidates.prepare(reactor, await writeOut(config, change, dossier.redactor));
      requireSound(workspace.writer.state, candidate);
      if (candidate.hash !== base.hash) return candidate;
      throw new Refusal('invalid', 'This changes nothing. Propose a change, or diagnose.');
    };

    let steps = 0;
    return runLoop<RoundResult>({
      system: REVISER_TASK,
      messages: conversationOf(evidence, rounds),
      tools: [...readingTools(dossier, config), ...endingTools(dossier, check)],
      signal,
      generate: budgeted((prompt) =>
        patiently(
          () => this.models.generate({ ...prompt, workspace: workspace.name, model, signal }),
          signal,
          PAUSES_MILLISECONDS,
        ),
      ),
      onAnswer: () => ({ text: 'The operator sees only what you pass to ask, propose or diagnose. Call one of them.' }),
      async record(message) {
        if (++steps > LIMITS.reviserSteps) throw pastLimit(`${LIMITS.reviserSteps} steps`);
        const step = asStep(withoutEvidence(message));
        await reactor.run(REVISER, (context) => {
          const loss = lossOf(reading, context.state);
          if (loss) throw new Refusal('content-erased', loss);
          return recordSteps(context, findRun(context.state, run), [step]);
        });
      },
    });
  }
}
