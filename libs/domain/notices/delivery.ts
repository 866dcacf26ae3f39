import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import type { RetryPolicy } from '../outbox/decisions.js';
import type { AlertFailure } from './events.js';
import { alertOutbox, laneOf, quietSpells, unsent } from './lanes.js';
import { type Alert, alertRecipients, alerts, alertsOfMessage } from './state.js';
import { covers, type Recipients, subscriptionsIn } from './subscriptions.js';

/** Their ids stand in one entry. */
const MOST_IN_A_MESSAGE = 5000;
const QUIET = { firstSeconds: 10, factor: 3, longestSeconds: 300 };

/** The recipients of this moment, so mending a mistyped address mends what is still owed. None once it is called off. */
export function recipientsOf(state: RecordReader, { subscription, agent, channel }: Alert): Recipients | undefined {
  if (subscription)
    return subscriptionsIn(state).find((each) => each.id === subscription && covers(state, each, agent));
  const recipient = state.get(alertRecipients, [agent!])?.[channel];
  return recipient ? { [channel]: recipient } : undefined;
}

export function stillOwed(state: RecordReader, id: string): Alert[] {
  return alertsOfMessage(state, id).filter((alert) => recipientsOf(state, alert));
}

function about({ id, agent, subscription }: Alert): DataOf<'AlertSent'> {
  return { alert: id, agent, subscription };
}

/** The longer a flood lasts, the longer its lane is quiet after each message. */
function gather({ state, now }: Context, first: Alert): Pick<DataOf<'AlertAttempted'>, 'others' | 'quietSeconds'> {
  const lane = laneOf(first);
  const others = unsent.firsts(state, lane, MOST_IN_A_MESSAGE).flatMap(({ id }) => (id === first.id ? [] : id));
  const last = state.get(quietSpells, [lane]);
  const goesOn = last && now < last.from + 2 * last.seconds * 1000;
  return {
    others: others.length > 0 ? others : undefined,
    quietSeconds: goesOn ? Math.min(last.seconds * QUIET.factor, QUIET.longestSeconds) : QUIET.firstSeconds,
  };
}

/** People read mail and Slack, so there a flood is one message. A program gets every notice. */
export function alertPolicy(isSlack: (endpoint: string) => boolean): RetryPolicy<string> {
  return {
    outbox: alertOutbox,
    mostAttempts: 30,
    // The first wait is longer than a send may take, so that two nodes do not send one alert at once.
    backOff: { firstSeconds: 60, factor: 2, longestSeconds: 3600 },
    *claim(context, id, retryAt) {
      const alert = recorded(context.state, alerts, [id]);
      const { endpoint } = recipientsOf(context.state, alert) ?? {};
      const gathers = alert.attempts === 0 && alert.notice !== 'test' && (!endpoint || isSlack(endpoint));
      yield { type: 'AlertAttempted', data: { ...about(alert), retryAt, ...(gathers && gather(context, alert)) } };
      return id;
    },
    isCalledOff: (state, id) => !alertsOfMessage(state, id).some((alert) => recipientsOf(state, alert)),
    *giveUp({ state }, id, isCalledOff) {
      const reason = isCalledOff ? 'switched-off' : 'out-of-attempts';
      yield { type: 'AlertAbandoned', data: { ...about(recorded(state, alerts, [id])), reason } };
    },
  };
}

/** A test is tried once, since somebody is waiting to hear how it went. */
export function* recordAttempt({ state }: Context, id: string, failure?: AlertFailure): Decision {
  const alert = state.get(alerts, [id]);
  if (!alert || alert.status === 'sent') return;
  if (!failure) return yield { type: 'AlertSent', data: about(alert) };
  yield { type: 'AlertAttemptFailed', data: { ...about(alert), ...failure } };
  if (alert.notice === 'test') yield { type: 'AlertAbandoned', data: { ...about(alert), reason: 'out-of-attempts' } };
}
