import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type Records, table, update } from '../kernel/state.js';
import { setTimer } from '../kernel/timers.js';
import type { AlertChannel, alertEvents, AlertFailure } from './events.js';

export const ALERT_TIMER = 'alert';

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
  /** Missing once it is no longer owed. */
  dueAt?: string;
  lastFailure?: AlertFailure;
}

export const alertRecipients = table<[agent: string], Recipients>('alert_recipients');
export const alerts = table<[id: string], Alert>('alerts');

export const alertFold: Fold<keyof typeof alertEvents> = {
  AlertRecipientsChanged(state, { data, seals }) {
    const email = data.email && seals.email ? { hash: data.email, address: seals.email } : undefined;
    state.put(alertRecipients, [data.agent], { email, endpoint: data.endpoint ?? undefined });
  },
  AlertRaised(state, { data: { alert: id, agent, run, channel }, time, clock = time }) {
    state.put(alerts, [id], { id, agent, run, channel, status: 'owed', raisedAt: time, attempts: 0, dueAt: clock });
  },
  AlertAttempted(state, { data: { alert, retryAt } }) {
    update(state, alerts, [alert], { attempts: recorded(state, alerts, [alert]).attempts + 1, dueAt: retryAt });
  },
  AlertAttemptFailed(state, { data: { alert, cause, status } }) {
    update(state, alerts, [alert], { lastFailure: { cause, status } });
  },
  AlertSent: (state, { data }) => update(state, alerts, [data.alert], { status: 'sent', dueAt: undefined }),
  AlertAbandoned: (state, { data }) => update(state, alerts, [data.alert], { status: 'abandoned', dueAt: undefined }),
};

function setAlertTimer(state: Records, { data }: { data: { alert: string } }): void {
  const { dueAt } = recorded(state, alerts, [data.alert]);
  setTimer(state, ALERT_TIMER, data.alert, dueAt === undefined ? undefined : Date.parse(dueAt));
}

export const alertTimerFold: Fold = {
  AlertRaised: setAlertTimer,
  AlertAttempted: setAlertTimer,
  AlertSent: setAlertTimer,
  AlertAbandoned: setAlertTimer,
};
