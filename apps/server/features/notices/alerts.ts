import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/notices';
import { findAgent } from '#libs/domain/agents/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { setRecipients } from '#libs/domain/notices/decisions';
import { alertRecipients } from '#libs/domain/notices/state';
import { listPage } from '#libs/projection-runner/page';
import { alertList, noticesView } from '#projections/notices/projection';
import { revisionsView } from '#projections/revisions/projection';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Channels } from './channels.js';

function presentRecipients(state: RecordReader, agent: string): Sealable<api.AlertRecipients> {
  const { email, endpoint = null } = state.get(alertRecipients, [findAgent(state, agent).name]) ?? {};
  return { email: sealed<string>(email?.address), endpoint };
}

@Handlers()
export class AlertHandlers {
  constructor(@Inject(Channels) private readonly channels: Channels) {}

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

  readonly getAlertRecipients = query(routes.getAlertRecipients, {
    permission: 'readAgents',
    views: [revisionsView, noticesView],
    answer: ({ views }, { agent }) => presentRecipients(views, agent),
  });

  readonly listAlerts = query(routes.listAlerts, {
    permission: 'readAgents',
    views: [revisionsView, noticesView],
    answer: ({ views }, { agent, status, ...paging }) =>
      listPage(views, alertList, paging, { where: { agent: findAgent(views, agent).name, status } }, (alert) => ({
        ...alert,
        dueAt: alert.dueAt ?? null,
        lastFailure: alert.lastFailure ?? null,
      })),
  });
}
