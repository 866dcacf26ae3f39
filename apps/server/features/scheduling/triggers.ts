import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/scheduling/triggers';
import { takesOurSecret } from '#libs/configuration/webhook-schemes';
import { findAgent } from '#libs/domain/agents/state';
import type { SealableFields } from '#libs/domain/kernel/sealed';
import { findTrigger, schemeOf } from '#libs/domain/scheduling/trigger-state';
import { changeTrigger, createTrigger, removeTrigger, rotateSecret } from '#libs/domain/scheduling/triggers';
import { listPage } from '#libs/projection-runner/page';
import { activePointer } from '#projections/active-pointer/projection';
import { triggerList, wiringView } from '#projections/wiring/projection';
import { type AnswerContext, command, type Endpoint, query } from '../../platform/bus/endpoint.js';
import { versionRead } from '../../platform/http/entity-tags.js';
import { presentTrigger } from './present-trigger.js';
import { ownSecret } from './secrets.js';
import { deliveryEndpoint } from './webhook.js';

interface Which {
  agent: string;
  trigger: string;
}

function theTrigger({ deployment, state, keys }: AnswerContext, which: Which): SealableFields<api.Trigger> {
  return presentTrigger(deployment, keys.workspace, findTrigger(state, which));
}

/** Only for the answer to the command that made the secret. */
function withSecret(context: AnswerContext, which: Which & { secret?: string }): SealableFields<api.Trigger> {
  const trigger = findTrigger(context.state, which);
  const isOurs = trigger.secret && which.secret === undefined && takesOurSecret(schemeOf(trigger));
  const secret = isOurs ? context.keys.webhookSecret(context.command) : undefined;
  return { ...presentTrigger(context.deployment, context.keys.workspace, trigger), secret };
}

function switchTo(enabled: boolean): Endpoint {
  return command(enabled ? routes.enableTrigger : routes.disableTrigger, {
    permission: 'operate',
    decide: (context, input) =>
      changeTrigger(context, findTrigger(context.state, input), { enabled }, versionRead(input.ifMatch)),
    answer: theTrigger,
  });
}

export const triggerEndpoints: Endpoint[] = [
  command(routes.createTrigger, {
    permission: 'operate',
    decide: (context, { agent, secret, ...wanted }) =>
      createTrigger(context, agent, { ...wanted, secret: ownSecret(context.keys, secret) }),
    answer: (context, input, trigger) => withSecret(context, { ...input, trigger }),
  }),
  query(routes.listTriggers, {
    permission: 'readAgents',
    views: [activePointer, wiringView],
    answer: ({ deployment, views, workspace }, { agent, ...paging }) =>
      listPage(views, triggerList, paging, { where: { agent: findAgent(views, agent).name } }, (trigger) =>
        presentTrigger(deployment, workspace.name, trigger),
      ),
  }),
  query(routes.listAllTriggers, {
    permission: 'readAgents',
    views: [wiringView],
    answer: ({ deployment, views, workspace, caller }, { disabled, ...paging }) =>
      listPage(views, triggerList, paging, { where: { agent: caller.agents, disabled } }, (trigger) =>
        presentTrigger(deployment, workspace.name, trigger),
      ),
  }),
  query(routes.getTrigger, {
    permission: 'readAgents',
    views: [activePointer, wiringView],
    answer: ({ deployment, views, workspace }, which) =>
      presentTrigger(deployment, workspace.name, findTrigger(views, which)),
  }),
  command(routes.changeTrigger, {
    permission: 'operate',
    decide: (context, { agent, trigger, ifMatch, ...wanted }) =>
      changeTrigger(context, findTrigger(context.state, { agent, trigger }), wanted, versionRead(ifMatch)),
    answer: theTrigger,
  }),
  switchTo(true),
  switchTo(false),
  command(routes.rotateSecret, {
    permission: 'operate',
    decide: (context, { secret, graceSeconds, ...which }) =>
      rotateSecret(context, findTrigger(context.state, which), ownSecret(context.keys, secret), graceSeconds),
    answer: withSecret,
  }),
  command(routes.removeTrigger, {
    permission: 'operate',
    decide: ({ state }, input) => removeTrigger(findTrigger(state, input), versionRead(input.ifMatch)),
    answer: () => null,
  }),
  deliveryEndpoint,
];
