import type * as api from '#libs/api/routes/notices';
import { findAgent } from '#libs/domain/agents/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { alertRecipients } from '#libs/domain/notices/state';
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
      id: alert.id,
      agent,
      run: alert.run!,
      channel: alert.channel,
      status: alert.status,
      raisedAt: alert.raisedAt,
      attempts: alert.attempts,
      dueAt: alert.status === 'owed' ? (alert.retryAt ?? alert.raisedAt) : null,
      lastFailure: alert.lastFailure ?? null,
    })),
});
