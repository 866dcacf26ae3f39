// Alerts of one kind to one recipient wait in a lane, and only a lane's first is in the outbox. So a flood takes turns
// with other notices, and sets one timer.
import { Backlog, type Waiting } from '../kernel/backlog.js';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type State, table } from '../kernel/state.js';
import { noteClaim, type Outbox, owe, settle } from '../outbox/state.js';
import { type Alert, alerts, newAlert } from './state.js';

export const alertOutbox: Outbox = table('alert_outbox');
export const unsent = new Backlog('unsent_alerts');

/** After a message that people read, its lane is quiet for so long, and what comes meanwhile makes one message. */
export const quietSpells = table<[lane: string], { from: number; seconds: number }>('quiet_spells');

export function laneOf({ subscription, agent, channel, notice }: Alert): string {
  return `${subscription ?? agent}/${channel}/${notice}`;
}

function clockAt({ time, clock = time }: Event): number {
  return Date.parse(clock);
}

function placeOf(alert: Alert): Waiting {
  return { lane: laneOf(alert), rank: 0, since: alert.position, id: alert.id };
}

function oweNext(state: State, lane: string, event: Event): void {
  const next = unsent.next(state, lane);
  if (!next || state.get(alertOutbox, [next.id])) return;
  const [now, { from = 0, seconds = 0 } = {}] = [clockAt(event), state.get(quietSpells, [lane])];
  // The clock may have been set back since the spell began.
  const due = Math.max(now, Math.min(from, now) + seconds * 1000);
  owe(state, alertOutbox, next.id, { ...event, clock: new Date(due).toISOString() });
}

function join(state: State, alert: Alert, event: Event): void {
  unsent.add(state, placeOf(alert));
  oweNext(state, laneOf(alert), event);
}

function leave(state: State, alert: Alert, event: Event): void {
  if (alert.attempts > 0 || alert.status !== 'owed') return;
  unsent.remove(state, placeOf(alert));
  oweNext(state, laneOf(alert), event);
}

export function raise(state: State, event: Event, fields: Parameters<typeof newAlert>[1]): void {
  const alert = newAlert(event, fields);
  state.put(alerts, [alert.id], alert);
  join(state, alert, event);
}

export function takeOut(state: State, id: string, event: Event): void {
  const alert = state.get(alerts, [id]);
  if (alert) leave(state, alert, event);
  settle(state, alertOutbox, id);
}

/** It stands before `alertFold`, and so sees an alert as it was before the event. */
export const laneFold: Fold<never, State> = {
  AlertRaised(state, event) {
    const { alert: id, agent, channel } = event.data;
    join(state, newAlert(event, { id, notice: 'run.failed', agent, channel }), event);
  },
  AlertAttempted(state, event) {
    const { alert: id, retryAt, others = [], quietSeconds } = event.data;
    const alert = recorded(state, alerts, [id]);
    if (quietSeconds) state.put(quietSpells, [laneOf(alert)], { from: clockAt(event), seconds: quietSeconds });
    for (const other of others) unsent.remove(state, placeOf(recorded(state, alerts, [other])));
    // 0.1.0 had no lanes, and may have begun with any alert.
    if (!state.get(alertOutbox, [id])) owe(state, alertOutbox, id, event);
    noteClaim(state, alertOutbox, id, retryAt);
    leave(state, alert, event);
  },
  AlertSent: (state, event) => takeOut(state, event.data.alert, event),
  AlertAbandoned: (state, event) => takeOut(state, event.data.alert, event),
};
