import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type Records, table, update } from '../kernel/state.js';
import { noteClaim, type Outbox, owe, settle } from '../outbox/state.js';
import type { AlertChannel, alertEvents, AlertFailure } from './events.js';

export interface Recipients {
  email?: { hash: string; address: Seal };
  endpoint?: string;
}

export interface Alert {
  id: string;
  agent: string;
  run: string;
  channel: AlertChannel;
  status: 'owed' | 'sent' | 'abandoned';
  raisedAt: string;
  attempts: number;
  lastFailure?: AlertFailure;
}

export const alertRecipients = table<[agent: string], Recipients>('alert_recipients');
export const alerts = table<[id: string], Alert>('alerts');
export const alertOutbox: Outbox = table('alert_outbox');

function close(state: Records, alert: string, status: Alert['status']): void {
  update(state, alerts, [alert], { status });
  settle(state, alertOutbox, alert);
}

export const alertFold: Fold<keyof typeof alertEvents> = {
  AlertRecipientsChanged(state, { data, seals }) {
    const email = data.email && seals.email ? { hash: data.email, address: seals.email } : undefined;
    state.put(alertRecipients, [data.agent], { email, endpoint: data.endpoint ?? undefined });
  },
  AlertRaised(state, event) {
    const { alert: id, agent, run, channel } = event.data;
    state.put(alerts, [id], { id, agent, run, channel, status: 'owed', raisedAt: event.time, attempts: 0 });
    owe(state, alertOutbox, id, event);
  },
  AlertAttempted(state, { data: { alert, retryAt } }) {
    update(state, alerts, [alert], { attempts: recorded(state, alerts, [alert]).attempts + 1 });
    noteClaim(state, alertOutbox, alert, retryAt);
  },
  AlertAttemptFailed(state, { data: { alert, cause, status } }) {
    update(state, alerts, [alert], { lastFailure: { cause, status } });
  },
  AlertSent: (state, { data }) => close(state, data.alert, 'sent'),
  AlertAbandoned: (state, { data }) => close(state, data.alert, 'abandoned'),
};
