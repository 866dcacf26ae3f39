import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/agents';
import { FIRST_NOTE } from '#libs/configuration/note';
import { sees } from '#libs/domain/access/caller';
import { pause, returnToDryRun } from '#libs/domain/agents/decisions';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { createAgent } from '#libs/domain/releases/activation';
import { resume } from '#libs/domain/revisions/intact';
import { stop } from '#libs/domain/runs/ending';
import { presentAgent } from '#projections/agents/present';
import { agentQueries } from '#projections/agents/queries';
import { type AnswerContext, command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Candidates } from '../revisions/revisions.module.js';

function theAgent({ state, caller }: AnswerContext, { agent }: { agent: string }): Sealable<api.Agent> {
  return presentAgent(state, agent, caller);
}

@Handlers()
export class AgentHandlers {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly queries = serve('readAgents', agentQueries);

  readonly createAgent = command(routes.createAgent, {
    permission: 'edit',
    prepare: (preparation, { config }) => this.candidates.prepare(preparation, config),
    decide(context, { name }, candidate) {
      if (!sees(context.caller, name))
        throw new Refusal('forbidden', `This token is scoped to named agents, and "${name}" is not one of them.`);
      return createAgent(context, name, candidate, { note: FIRST_NOTE });
    },
    answer: ({ state, caller }, { name }) => presentAgent(state, name, caller),
  });

  readonly pauseAgent = command(routes.pauseAgent, {
    permission: 'operate',
    decide: (context, { agent }) => pause(context, agent),
    answer: theAgent,
  });

  readonly resumeAgent = command(routes.resumeAgent, {
    permission: 'operate',
    decide: (context, { agent }) => resume(context, agent),
    answer: theAgent,
  });

  readonly stopAgent = command(routes.stopAgent, {
    permission: 'operate',
    decide: (context, { agent }) => stop(context, agent),
    answer: theAgent,
  });

  readonly returnToDryRun = command(routes.returnToDryRun, {
    permission: 'operate',
    decide: (context, { agent }) => returnToDryRun(context, agent),
    answer: theAgent,
  });
}
