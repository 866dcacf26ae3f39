import { agents, modeOf } from '../agents/state.js';
import type { Waiting } from '../kernel/backlog.js';
import type { Context, Decision } from '../kernel/decision.js';
import { unerased } from '../kernel/labels.js';
import { recorded, type RecordReader, type StateReader } from '../kernel/state.js';
import { cases } from '../queues/state.js';
import { pendingCases } from '../queues/waiting.js';
import type { ClaimSource } from '../runs/events.js';
import { room, start } from '../runs/starting.js';
import { findRun } from '../runs/state.js';
import { LANE_KINDS, laneName, sourceOf, waitingRuns } from '../runs/waiting.js';
import { reservedOnOffer, startNextRun, trialOffers } from '../trials/claiming.js';
import { caseTriggerOf, takers } from './trigger-state.js';

/** The work that a claim takes. What it leaves out is not narrowed. */
export interface Wanted {
  agents?: string[];
  sources?: ClaimSource[];
  /** In place of all else, the runs of a trial that the claimer executes. */
  trial?: string;
}

/** The first run of a lane, or the next case of a queue, where it may start now. */
export interface Offer {
  id: string;
  agent: string;
  since: number;
  /** How many could start from that lane. */
  count: number;
  /** The trigger that takes it, if it is a case. */
  trigger?: string;
}

/** Oldest first. */
function* runOffers(state: StateReader, { agents: among, sources }: Wanted): Generator<Offer, void> {
  const kinds = sources ? LANE_KINDS.filter((kind) => sources.some((source) => source === sourceOf(kind))) : LANE_KINDS;
  const firsts =
    among
      ?.flatMap((agent) => kinds.flatMap((kind) => waitingRuns.next(state, laneName({ agent, kind })) ?? []))
      .sort(byAge) ?? waitingRuns.offered(state, [...new Set(kinds.map(sourceOf))]);
  for (const first of firsts) {
    const count = Math.min(room(state, first), waitingRuns.count(state, first.lane));
    if (count > 0) yield { id: first.id, agent: first.agent, since: first.since, count };
  }
}

/** A queue's next case goes to the first agent that may take it. */
function* caseOffers(state: StateReader, { agents: among, sources }: Wanted): Generator<Offer, void> {
  if (sources?.includes('case') === false) return;
  const queues = among && new Set(among.flatMap((agent) => caseTriggerOf(state, agent)?.intake.queue ?? []));
  const nexts = queues
    ? [...queues].flatMap((queue) => pendingCases.next(state, queue) ?? []).sort(byAge)
    : pendingCases.offered(state);
  for (const { id, lane: queue, since } of nexts) {
    for (const agent of state.get(takers, [queue]) ?? []) {
      const trigger = among?.includes(agent) === false ? undefined : takingTrigger(state, agent);
      const count = trigger ? Math.min(room(state, { agent, kind: 'case' }), pendingCases.count(state, queue)) : 0;
      if (count > 0) yield { id, agent, since, count, trigger };
    }
  }
}

export function takingTrigger(state: RecordReader, name: string): string | undefined {
  const [trigger, agent] = [caseTriggerOf(state, name), recorded(state, agents, [name])];
  if (!trigger || trigger.disabled || agent.staging) return undefined;
  return trigger.intake.inDryRun || modeOf(agent) === 'live' ? trigger.id : undefined;
}

function byAge(left: Waiting, right: Waiting): number {
  return left.since - right.since;
}

export function oldestOffer(state: StateReader, wanted: Wanted): Offer | undefined {
  const [[run], [next]] = [runOffers(state, wanted), caseOffers(state, wanted)];
  return run && next && next.since < run.since ? next : (run ?? next);
}

/** About how many claims would get work now, counted no further than `enough`. */
export function workOnOffer(state: StateReader, wanted: Wanted, enough: number): number {
  if (wanted.trial !== undefined) return Math.min(enough, reservedOnOffer(state, wanted.trial));
  let total = 0;
  for (const offers of [runOffers, caseOffers, trialOffers]) {
    for (const { count } of offers(state, wanted)) if ((total += count) >= enough) return enough;
  }
  return total;
}

/** Returns the run's id, or null when nothing may start. A trial gets a worker only while no other work waits for it. */
export function* claimRun(context: Context, wanted: Wanted, leaseSeconds?: number): Decision<string | null> {
  const offer = oldestOffer(context.state, wanted);
  if (!offer) {
    const [trial] = trialOffers(context.state, wanted);
    return trial ? yield* startNextRun(context, trial.id, leaseSeconds) : null;
  }
  const run = offer.trigger === undefined ? offer.id : yield* requestForCase(context, offer);
  yield* start(context, findRun(context.state, run), leaseSeconds);
  return run;
}

/** A case has no run until it is claimed, so it meets whichever revision is active then. */
function* requestForCase({ state, newId }: Context, { id, agent, trigger }: Offer): Decision<string> {
  const run = newId();
  const { input, labels } = recorded(state, cases, [id]);
  const { hashes, seals } = unerased(state, labels);
  yield {
    type: 'RunRequested',
    data: { run, agent, source: 'case', trigger, case: id, labels: hashes },
    seals: { input, ...seals },
  };
  return run;
}
