import { may, sees } from '../access/caller.js';
import { members } from '../access/state.js';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import type { AlertFailure, NoticeType, subscriptionEvents } from './events.js';

export interface Recipients {
  email?: { hash: string; address: Seal };
  endpoint?: string;
}

export interface Subscription extends Recipients {
  id: string;
  notices: NoticeType[];
  /** Missing means all. */
  agents?: string[];
  createdBy: string;
  createdAt: string;
}

export interface Attempt {
  id: string;
  at: string;
  failure?: AlertFailure;
}

/** In one record, since they are few and every notice is held against them all. */
export const subscriptions = table<[], Subscription[]>('subscriptions');
export const lastAttempts = table<[subscription: string], { test?: string; ofAny?: Attempt; ofTest?: Attempt }>(
  'last_attempts',
);

export function subscriptionsIn(state: RecordReader): Subscription[] {
  return state.get(subscriptions, []) ?? [];
}

export function recipientsIn({ data, seals }: Event<'SubscriptionCreated' | 'AlertRecipientsChanged'>): Recipients {
  const email = data.email && seals.email ? { hash: data.email, address: seals.email } : undefined;
  return { email, endpoint: data.endpoint ?? undefined };
}

/** A subscription reaches no further than its maker does now. Undefined means all agents. */
export function reachOf(state: RecordReader, { createdBy, agents }: Subscription): string[] | undefined {
  const maker = state.get(members, [createdBy]);
  if (!maker || !may(maker, 'operate')) return [];
  return agents?.filter((agent) => sees(maker, agent)) ?? maker.agents;
}

export function covers(state: RecordReader, subscription: Subscription, agent: string | undefined): boolean {
  return agent === undefined || sees({ agents: reachOf(state, subscription) }, agent);
}

export const subscriptionFold: Fold<Exclude<keyof typeof subscriptionEvents, 'TestNoticeRequested'>> = {
  SubscriptionCreated(state, event) {
    const { subscription: id, notices, agents } = event.data;
    const made = { id, notices, agents, ...recipientsIn(event), createdBy: event.actor, createdAt: event.time };
    state.put(subscriptions, [], [...subscriptionsIn(state), made]);
  },
  SubscriptionRemoved(state, { data }) {
    const others = subscriptionsIn(state).filter(({ id }) => id !== data.subscription);
    state.put(subscriptions, [], others);
  },
};

function noteAttempt(state: Records, { data, time }: Event<'AlertSent' | 'AlertAttemptFailed'>): void {
  if (!data.subscription) return;
  const failure = 'cause' in data ? { cause: data.cause, status: data.status } : undefined;
  const [attempt, last] = [{ id: data.alert, at: time, failure }, state.get(lastAttempts, [data.subscription])];
  const ofTest = last?.test === data.alert ? attempt : last?.ofTest;
  state.put(lastAttempts, [data.subscription], { ...last, ofAny: attempt, ofTest });
}

export const lastAttemptFold: Fold = {
  TestNoticeRequested(state, { data: { subscription, alert } }) {
    state.put(lastAttempts, [subscription], { ofAny: state.get(lastAttempts, [subscription])?.ofAny, test: alert });
  },
  AlertSent: noteAttempt,
  AlertAttemptFailed: noteAttempt,
};
