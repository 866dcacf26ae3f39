import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { serves } from '#libs/configuration/names';
import { findSubscription, requestTestNotice, subscribe, unsubscribe } from '#libs/domain/subscriptions/decisions';
import { presentSubscription, subscriptionQueries } from '#projections/notices/subscriptions';
import { command, query, serve } from '../../platform/bus/endpoint.js';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Channels } from './channels.js';

@Handlers()
export class SubscriptionHandlers {
  constructor(
    @Inject(Channels) private readonly channels: Channels,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
  ) {}

  readonly queries = serve('readLog', subscriptionQueries);

  readonly getChannels = query(routes.getChannels, {
    permission: 'readLog',
    views: [],
    answer: ({ workspace }) => {
      const { mail, alertEndpoints } = this.operatorFile;
      const serving = Object.entries(alertEndpoints).filter(([, endpoint]) => serves(endpoint, workspace.name));
      return {
        email: mail !== undefined && serves(mail, workspace.name),
        endpoints: serving.map(([name, { format }]) => ({ name, format })),
      };
    },
  });

  readonly createSubscription = command(routes.createSubscription, {
    permission: 'operate',
    prepare: ({ workspace }, recipients) => this.channels.recipients(workspace, recipients),
    decide: subscribe,
    answer: ({ state, caller }, _input, id) => presentSubscription(state, findSubscription(state, caller, id)),
  });

  readonly removeSubscription = command(routes.removeSubscription, {
    permission: 'operate',
    decide: (context, { id }) => unsubscribe(context, id),
    answer: () => null,
  });

  readonly testSubscription = command(routes.testSubscription, {
    permission: 'operate',
    decide: (context, { id }) => requestTestNotice(context, id),
    answer: (_context, _input, id) => ({ id }),
  });
}
