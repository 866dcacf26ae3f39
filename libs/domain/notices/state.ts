import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import type { AlertChannel, alertEvents, AlertFailure, NoticeType } from './events.js';
import { type Recipients, recipientsIn } from './subscriptions.js';

/** Names and numbers from an entry, and never content. */
export type Facts = Record<string, string | number | null>;

/** One notice, on its way to one recipient: a subscription's, or else the agent's own for failed runs. */
export interface Alert {
  id: string;
  notice: NoticeType | 'test';
  /** A test has none. */
  agent?: string;
  run?: string;
  facts?: Facts;
  subscription?: string;
  channel: AlertChannel;
  status: 'owed' | 'sent' | 'abandoned';
  position: number;
  raisedAt: string;
  attempts: number;
  retryAt?: string;
  lastFailure?: AlertFailure;
  /** The alerts that its message stands for too. */
  others?: string[];
}

export const alertRecipients = table<[agent: string], Recipients>('alert_recipients');
export const alerts = table<[id: string], Alert>('alerts');

/** All that one message stands for. None where a view, which keeps no subscription's alerts, asks for one of those. */
export function alertsOfMessage(state: RecordReader, id: string): Alert[] {
  const first = state.get(alerts, [id]);
  return first ? [first, ...(first.others ?? []).flatMap((other) => state.get(alerts, [other]) ?? [])] : [];
}

function change(state: Records, id: string, changes: Partial<Alert>): void {
  for (const alert of alertsOfMessage(state, id)) {
    // Only an agent's own alerts are listed once they are over.
    if (changes.status && alert.subscription) state.delete(alerts, [alert.id]);
    else state.put(alerts, [alert.id], { ...alert, ...changes });
  }
}

export function newAlert(
  { position, time }: Event,
  alert: Omit<Alert, 'status' | 'position' | 'raisedAt' | 'attempts'>,
): Alert {
  return { status: 'owed', position, raisedAt: time, attempts: 0, ...alert };
}

export const alertFold: Fold<keyof typeof alertEvents> = {
  AlertRecipientsChanged: (state, event) => state.put(alertRecipients, [event.data.agent], recipientsIn(event)),
  AlertRaised(state, event) {
    const { alert: id, agent, run, channel } = event.data;
    state.put(alerts, [id], newAlert(event, { id, notice: 'run.failed', agent, run, channel }));
  },
  AlertAttempted(state, { data: { alert: id, retryAt, others } }) {
    const alert = state.get(alerts, [id]);
    if (!alert) return;
    if (others) state.put(alerts, [id], { ...alert, others });
    change(state, id, { attempts: alert.attempts + 1, retryAt });
  },
  AlertAttemptFailed: (state, { data: { alert, cause, status } }) =>
    change(state, alert, { lastFailure: { cause, status } }),
  AlertSent: (state, { data }) => change(state, data.alert, { status: 'sent' }),
  AlertAbandoned: (state, { data }) => change(state, data.alert, { status: 'abandoned' }),
};
