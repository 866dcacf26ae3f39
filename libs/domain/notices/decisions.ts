import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { recorded } from '../kernel/state.js';
import type { RetryPolicy } from '../outbox/decisions.js';
import { AlertChannel, type AlertFailure } from './events.js';
import { type Alert, alertOutbox, alertRecipients, alerts } from './state.js';

export interface Recipients {
  email?: { hash: string; address: string };
  endpoint?: string;
}

export function* setRecipients(context: Context, agent: string, { email, endpoint }: Recipients): Decision {
  findAgent(context.state, agent);
  const current = context.state.get(alertRecipients, [agent]);
  if (current?.email?.hash === email?.hash && current?.endpoint === endpoint) return;
  yield {
    type: 'AlertRecipientsChanged',
    data: { agent, email: email?.hash ?? null, endpoint: endpoint ?? null },
    seals: { email: sealIfGiven(context, email?.address) },
  };
}

/** Follows the failure of a production run. */
export function* raiseAlerts({ state, newId }: Context, run: { id: string; agent: string }): Decision {
  const recipients = state.get(alertRecipients, [run.agent]);
  for (const channel of AlertChannel.options) {
    if (recipients?.[channel])
      yield { type: 'AlertRaised', data: { alert: newId(), agent: run.agent, run: run.id, channel } };
  }
}

export const ALERTS: RetryPolicy<Alert> = {
  outbox: alertOutbox,
  mostAttempts: 30,
  // The first wait is longer than a send may take, so that two nodes do not send one alert at once.
  backOff: { firstSeconds: 60, factor: 2, longestSeconds: 3600 },
  *claim({ state }, id, retryAt) {
    const alert = recorded(state, alerts, [id]);
    yield { type: 'AlertAttempted', data: { alert: id, agent: alert.agent, retryAt } };
    return alert;
  },
  isCalledOff(state, id) {
    const { agent, channel } = recorded(state, alerts, [id]);
    return !state.get(alertRecipients, [agent])?.[channel];
  },
  *giveUp({ state }, alert, isCalledOff) {
    const { agent } = recorded(state, alerts, [alert]);
    yield { type: 'AlertAbandoned', data: { alert, agent, reason: isCalledOff ? 'switched-off' : 'out-of-attempts' } };
  },
};

export function* recordAttempt({ state }: Context, alert: string, failure?: AlertFailure): Decision {
  const { agent, status } = recorded(state, alerts, [alert]);
  if (status === 'sent') return;
  if (failure) yield { type: 'AlertAttemptFailed', data: { alert, agent, ...failure } };
  else yield { type: 'AlertSent', data: { alert, agent } };
}
