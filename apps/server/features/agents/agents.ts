import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/agents';
import { FIRST_NOTE } from '#libs/configuration/note';
import { sees } from '#libs/domain/access/caller';
import { changeSettings, pause, returnToDryRun } from '#libs/domain/agents/decisions';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { createAgent } from '#libs/domain/releases/activation';
import { resume } from '#libs/domain/revisions/intact';
import { stop } from '#libs/domain/runs/ending';
import { sliceOf } from '#libs/projection-runner/page';
import { activePointer, agentList } from '#projections/active-pointer/projection';
import { revisionList } from '#projections/revision-list/projection';
import { type AnswerContext, command, type Endpoint, query } from '../../platform/bus/endpoint.js';
import { decidePromotion, preparePromotion } from '../releases/promotion.js';
import { prepareCandidate } from '../revisions/candidate.js';
import { presentTriggerEffects } from '../scheduling/present-trigger.js';
import { presentAgent, presentAgents } from './present.js';

function theAgent({ state, caller }: AnswerContext, { agent }: { agent: string }): Sealable<api.Agent> {
  return presentAgent(state, agent, caller);
}

export const agentEndpoints: Endpoint[] = [
  command(routes.createAgent, {
    permission: 'edit',
    prepare: (preparation, { config }) => prepareCandidate(preparation, config),
    decide(context, { name }, candidate) {
      if (!sees(context.caller, name))
        throw new Refusal('forbidden', `This token is scoped to named agents, and "${name}" is not one of them.`);
      return createAgent(context, name, candidate, { note: FIRST_NOTE });
    },
    answer: ({ state, caller }, { name }) => presentAgent(state, name, caller),
  }),
  query(routes.listAgents, {
    permission: 'readAgents',
    views: [activePointer, revisionList],
    answer({ views, caller }, paging) {
      const listed = views.list(agentList, { where: { agent: caller.agents }, ...sliceOf(paging) });
      return presentAgents(views, listed, paging, caller);
    },
  }),
  query(routes.getAgent, {
    permission: 'readAgents',
    views: [activePointer, revisionList],
    answer: ({ views, caller }, { agent }) => presentAgent(views, agent, caller),
  }),
  command(routes.changeSettings, {
    permission: 'operate',
    decide: (context, { agent, ...settings }) => changeSettings(context, agent, settings),
    answer: theAgent,
  }),
  command(routes.pauseAgent, {
    permission: 'operate',
    decide: (context, { agent }) => pause(context, agent),
    answer: theAgent,
  }),
  command(routes.resumeAgent, {
    permission: 'operate',
    decide: (context, { agent }) => resume(context, agent),
    answer: theAgent,
  }),
  command(routes.stopAgent, {
    permission: 'operate',
    decide: (context, { agent }) => stop(context, agent),
    answer: theAgent,
  }),
  command(routes.promoteAgent, {
    permission: 'operate',
    prepare: preparePromotion,
    decide: decidePromotion,
    answer: (context, { agent }) => ({
      ...presentAgent(context.state, agent, context.caller),
      ...presentTriggerEffects(context, agent),
    }),
  }),
  command(routes.returnToDryRun, {
    permission: 'operate',
    decide: (context, { agent }) => returnToDryRun(context, agent),
    answer: theAgent,
  }),
];
