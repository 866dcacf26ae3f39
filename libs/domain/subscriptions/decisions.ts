import { LIMITS } from '#libs/configuration/limits';
import { sameValue } from '#libs/configuration/normalise';
import { type Caller, sees } from '../access/caller.js';
import { findAgent, noSuchAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { invalidField, notFound, Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import type { Recipients } from '../notices/decisions.js';
import { NoticeType } from '../notices/events.js';
import { type Subscription, subscriptionsIn } from '../notices/subscriptions.js';

type Scope = Pick<Caller, 'agents'>;
type Asking = Context & { caller: Scope };

/** To a scoped token, a subscription that reaches past its scope does not exist. */
export function subscriptionsSeenBy(state: RecordReader, caller: Scope): Subscription[] {
  return subscriptionsIn(state).filter(({ agents }) => agents?.every((agent) => sees(caller, agent)) ?? !caller.agents);
}

export function findSubscription(state: RecordReader, caller: Scope, id: string): Subscription {
  const subscription = subscriptionsSeenBy(state, caller).find((each) => each.id === id);
  if (!subscription) throw notFound(`subscription ${id}`);
  return subscription;
}

/** Returns its id, which is that of the actor's own if they have the same already. */
export function* subscribe(
  context: Asking,
  wanted: Pick<Subscription, 'notices' | 'agents'>,
  { email, endpoint }: Recipients,
): Decision<string> {
  const { state, caller, actor } = context;
  if (!email === !endpoint) throw invalidField('endpoint', 'Give either an endpoint or an email');
  for (const agent of wanted.agents ?? []) {
    if (!sees(caller, agent)) throw noSuchAgent(agent);
    findAgent(state, agent);
  }
  const notices = NoticeType.options.filter((notice) => wanted.notices.includes(notice));
  const named = wanted.agents ?? caller.agents;
  const agents = named && [...new Set(named)].sort();
  const all = subscriptionsIn(state);
  const same = all.find(
    (each) =>
      each.createdBy === actor &&
      each.endpoint === endpoint &&
      each.email?.hash === email?.hash &&
      sameValue(each.notices, notices) &&
      sameValue(each.agents, agents),
  );
  if (same) return same.id;
  if (all.length >= LIMITS.subscriptions)
    throw new Refusal('invalid', `A workspace has at most ${LIMITS.subscriptions} subscriptions. Remove one first.`);
  const subscription = context.newId();
  yield {
    type: 'SubscriptionCreated',
    data: { subscription, notices, agents, email: email?.hash, endpoint },
    seals: { email: sealIfGiven(context, email?.address) },
  };
  return subscription;
}

export function* unsubscribe({ state, caller }: Asking, id: string): Decision {
  yield { type: 'SubscriptionRemoved', data: { subscription: findSubscription(state, caller, id).id } };
}

/** Returns the id that the notice is sent under. */
export function* requestTestNotice({ state, caller, newId }: Asking, id: string): Decision<string> {
  const data = { subscription: findSubscription(state, caller, id).id, alert: newId() };
  yield { type: 'TestNoticeRequested', data };
  return data.alert;
}
