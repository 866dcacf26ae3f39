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
    prepare: ({ workspace }, recipients) => this.channels.recipients(workspace, recipients),
    decide: (context, { agent }, recipients) => setRecipients(context, agent, recipients),
    answer: ({ state }, { agent }) => presentRecipients(state, agent),
  });
}
