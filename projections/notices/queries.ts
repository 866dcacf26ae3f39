import type * as api from '#libs/api/routes/notices';
import { findAgent } from '#libs/domain/agents/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { alertOutbox, alertRecipients } from '#libs/domain/notices/state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { alertList, noticesView } from './projection.js';

export function presentRecipients(state: RecordReader, agent: string): Sealable<api.AlertRecipients> {
  const { email, endpoint = null } = state.get(alertRecipients, [findAgent(state, agent).name]) ?? {};
  return { email: sealed<string>(email?.address), endpoint };
}

export const noticeQueries = queriesOn([revisionsView, noticesView], {
  getAlertRecipients: ({ views }, { agent }) => presentRecipients(views, agent),

  listAlerts: ({ views }, { agent, status, ...paging }) =>
    listPage(views, alertList, paging, { where: { agent: findAgent(views, agent).name, status } }, (alert) => ({
      ...alert,
      dueAt: views.get(alertOutbox, [alert.id])?.dueAt ?? null,
      lastFailure: alert.lastFailure ?? null,
    })),
});
