import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/scheduling/triggers';
import { takesOurSecret } from '#libs/configuration/webhook-schemes';
import { withLabels } from '#libs/domain/kernel/labels';
import type { SealableFields } from '#libs/domain/kernel/sealed';
import { findTrigger, schemeOf } from '#libs/domain/scheduling/trigger-state';
import { changeTrigger, createTrigger, removeTrigger, rotateSecret } from '#libs/domain/scheduling/triggers';
import { presentTrigger } from '#projections/scheduling/present';
import { triggerQueries } from '#projections/scheduling/queries';
import { type AnswerContext, command, type Endpoint, serve } from '../../platform/bus/endpoint.js';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { versionRead } from '../../platform/http/entity-tags.js';
import { ownSecret } from './secrets.js';

interface Which {
  agent: string;
  trigger: string;
}

@Handlers()
export class TriggerHandlers {
  private readonly publicUrl: string | undefined;
  readonly queries: Endpoint[];

  constructor(@Inject(OPERATOR_FILE) operatorFile: OperatorFile) {
    this.publicUrl = operatorFile.serve.publicUrl;
    this.queries = serve('readAgents', triggerQueries(this.publicUrl));
  }

  readonly createTrigger = command(routes.createTrigger, {
    permission: 'operate',
    decide: (context, { agent, secret, ...wanted }) =>
      createTrigger(context, agent, { ...withLabels(context.keys, wanted), secret: ownSecret(context.keys, secret) }),
    answer: (context, input, trigger) => this.withSecret(context, { ...input, trigger }),
  });

  readonly changeTrigger = command(routes.changeTrigger, {
    permission: 'operate',
    decide: (context, { agent, trigger, ifMatch, ...wanted }) =>
      changeTrigger(
        context,
        findTrigger(context.state, { agent, trigger }),
        withLabels(context.keys, wanted),
        versionRead(ifMatch),
      ),
    answer: (context, input) => this.theTrigger(context, input),
  });

  readonly enableTrigger = this.switchTo(true);

  readonly disableTrigger = this.switchTo(false);

  readonly rotateSecret = command(routes.rotateSecret, {
    permission: 'operate',
    decide: (context, { secret, graceSeconds, ...which }) =>
      rotateSecret(context, findTrigger(context.state, which), ownSecret(context.keys, secret), graceSeconds),
    answer: (context, input) => this.withSecret(context, input),
  });

  readonly removeTrigger = command(routes.removeTrigger, {
    permission: 'operate',
    decide: ({ state }, input) => removeTrigger(findTrigger(state, input), versionRead(input.ifMatch)),
    answer: () => null,
  });

  private theTrigger({ state, keys }: AnswerContext, which: Which): SealableFields<api.Trigger> {
    return presentTrigger(this.publicUrl, keys.workspace, findTrigger(state, which));
  }

  /** Only for the answer to the command that made the secret. */
  private withSecret(context: AnswerContext, which: Which & { secret?: string }): SealableFields<api.Trigger> {
    const trigger = findTrigger(context.state, which);
    const isOurs = trigger.secret && which.secret === undefined && takesOurSecret(schemeOf(trigger));
    const secret = isOurs ? context.keys.webhookSecret(context.command) : undefined;
    return { ...presentTrigger(this.publicUrl, context.keys.workspace, trigger), secret };
  }

  private switchTo(enabled: boolean): Endpoint {
    return command(enabled ? routes.enableTrigger : routes.disableTrigger, {
      permission: 'operate',
      decide: (context, input) =>
        changeTrigger(context, findTrigger(context.state, input), { enabled }, versionRead(input.ifMatch)),
      answer: (context, input) => this.theTrigger(context, input),
    });
  }
}
