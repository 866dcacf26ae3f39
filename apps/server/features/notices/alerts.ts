import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { setRecipients } from '#libs/domain/notices/decisions';
import { noticeQueries, presentRecipients } from '#projections/notices/queries';
import { command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Channels } from './channels.js';

@Handlers()
export class AlertHandlers {
  constructor(@Inject(Channels) private readonly channels: Channels) {}

  readonly queries = serve('readAgents', noticeQueries);

  readonly setAlertRecipients = command(routes.setAlertRecipients, {
    permission: 'operate',
    // A channel that cannot work is refused now, and not found out at the first failure.
    prepare: ({ workspace, keys }, { email, endpoint }) => {
      if (email) this.channels.mail(workspace.name, email);
      if (endpoint) this.channels.endpoint(workspace.name, endpoint);
      return {
        email: email ? { address: email, hash: keys.digest('address', email) } : undefined,
        endpoint: endpoint ?? undefined,
      };
    },
    decide: (context, { agent }, recipients) => setRecipients(context, agent, recipients),
    answer: ({ state }, { agent }) => presentRecipients(state, agent),
  });
}
