import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { recorded } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import { AlertChannel, type AlertFailure } from './events.js';
import { ALERT_TIMER, alertRecipients, alerts } from './state.js';

/** Longer than a send may take, so that two nodes do not send one alert at once. */
const FIRST_RETRY_SECONDS = 60;
const LONGEST_RETRY_SECONDS = 3600;
/** About a day. */
const MOST_ATTEMPTS = 30;

export function* setRecipients(
  context: Context,
  agent: string,
  { email, endpoint }: { email?: { hash: string; address: string }; endpoint?: string },
): Decision {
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

/** Claims the next attempt on the log. Returns whether the caller is to make it. */
export function* attemptAlert(context: Context, alert: string): Decision<boolean> {
  const { state, now } = context;
  const { agent, channel, attempts } = recorded(state, alerts, [alert]);
  if (!isDue(context, ALERT_TIMER, alert)) return false;
  const switchedOff = !state.get(alertRecipients, [agent])?.[channel];
  if (switchedOff || attempts >= MOST_ATTEMPTS) {
    yield { type: 'AlertAbandoned', data: { alert, agent, reason: switchedOff ? 'switched-off' : 'out-of-attempts' } };
    return false;
  }
  const wait = Math.min(FIRST_RETRY_SECONDS * 2 ** attempts, LONGEST_RETRY_SECONDS) * 1000;
  yield { type: 'AlertAttempted', data: { alert, agent, retryAt: new Date(now + wait).toISOString() } };
  return true;
}

export function* recordAttempt({ state }: Context, alert: string, failure: AlertFailure | undefined): Decision {
  const { agent, status } = recorded(state, alerts, [alert]);
  if (status === 'sent') return;
  if (failure) yield { type: 'AlertAttemptFailed', data: { alert, agent, ...failure } };
  else yield { type: 'AlertSent', data: { alert, agent } };
}
