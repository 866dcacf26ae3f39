import { agents, modeOf } from '../agents/state.js';
import type { Waiting } from '../kernel/backlog.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader, type StateReader } from '../kernel/state.js';
import { pendingCases } from '../queues/waiting.js';
import type { ClaimSource } from '../runs/events.js';
import { productionInFlight } from '../runs/in-flight.js';
import { isProduction, type Run } from '../runs/state.js';
import { type Lane, LANE_KINDS, laneName, laneOf, sourceOf, waitingRuns } from '../runs/waiting.js';
import { caseTriggerOf, takers } from './trigger-state.js';

type RunKind = Pick<Run, 'agent' | 'source' | 'writes'>;

/** The work that a claim takes. What it leaves out is not narrowed. */
export interface Wanted {
  agents?: string[];
  sources?: ClaimSource[];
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

export function isHeldByPause(state: RecordReader, run: RunKind): boolean {
  return recorded(state, agents, [run.agent]).paused && run.writes !== 'simulated';
}

/** How many more runs may start in a lane. */
function room(state: RecordReader, { agent: name, kind }: Lane): number {
  const agent = state.get(agents, [name]);
  if (!agent || (agent.paused && kind !== 'simulated-test')) return 0;
  const { concurrency } = agent.settings;
  if (concurrency === null || !isProduction({ source: sourceOf(kind) })) return Infinity;
  return concurrency - (state.get(productionInFlight, [name]) ?? 0);
}

export function requireSlot(state: RecordReader, run: RunKind): void {
  if (room(state, laneOf(run)) > 0) return;
  throw new Refusal(
    'concurrency-limit',
    `"${run.agent}" has as many runs in flight as its settings allow. Try again when one has ended, or request the run without claiming it.`,
  );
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

function takingTrigger(state: RecordReader, name: string): string | undefined {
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
  let total = 0;
  for (const offers of [runOffers, caseOffers]) {
    for (const { count } of offers(state, wanted)) if ((total += count) >= enough) return enough;
  }
  return total;
}
