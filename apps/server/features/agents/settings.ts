import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type { AlertRecipients } from '#libs/api/routes/notices';
import { requirePermission } from '#libs/domain/access/caller';
import { changeSettings } from '#libs/domain/agents/decisions';
import { setRecipients } from '#libs/domain/notices/decisions';
import { requireMayRunAs, setRunAs } from '#libs/domain/tools/credentials';
import { presentAgent } from '#projections/agents/present';
import { presentRecipients } from '#projections/notices/queries';
import { command } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Channels } from '../notices/notices.module.js';

@Handlers()
export class SettingsHandlers {
  constructor(@Inject(Channels) private readonly channels: Channels) {}

  readonly changeSettings = command(routes.changeSettings, {
    permission: 'operate',
    prepare: async ({ workspace, content, rely }, { agent, email, endpoint }) => {
      if (email === undefined && endpoint === undefined) return undefined;
      const current = await content.open<AlertRecipients>(rely((state) => presentRecipients(state, agent)));
      return this.channels.recipients(workspace, {
        email: email === undefined ? current.email : email,
        endpoint: endpoint === undefined ? current.endpoint : endpoint,
      });
    },
    *decide(context, { agent, runAs, email: _email, endpoint: _endpoint, ...settings }, recipients) {
      if (settings.legalHold !== undefined || settings.retainRunContentDays !== undefined)
        requirePermission(context.caller, 'administer');
      yield* changeSettings(context, agent, settings);
      if (recipients) yield* setRecipients(context, agent, recipients);
      if (runAs === undefined) return;
      requireMayRunAs(context.caller, runAs);
      yield* setRunAs(context, agent, runAs);
    },
    answer: ({ state, caller }, { agent }) => presentAgent(state, agent, caller),
  });
}
