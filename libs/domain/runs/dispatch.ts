import { agents } from '../agents/state.js';
import { Refusal } from '../refusal.js';
import { type RecordReader, recorded, type StateReader } from '../state.js';
import { productionInFlight } from './in-flight.js';
import type { Run } from './state.js';
import { type Lane, LANE_KINDS, laneName, laneOf, waitingRuns } from './waiting.js';

type RunKind = Pick<Run, 'agent' | 'source' | 'writes'>;

/** The first in a lane that may start now. */
export interface Offer {
  id: string;
  agent: string;
  since: number;
  /** How many could start from that lane. */
  count: number;
}

export function isHeldByPause(state: RecordReader, run: RunKind): boolean {
  return recorded(state, agents, [run.agent]).paused && run.writes !== 'simulated';
}

/** How many more runs may start in a lane. */
function room(state: RecordReader, { agent: name, kind }: Lane): number {
  const agent = state.get(agents, [name]);
  if (!agent || (agent.paused && kind !== 'simulated-test')) return 0;
  const { concurrency } = agent.settings;
  if (kind !== 'production' || concurrency === null) return Infinity;
  return concurrency - (state.get(productionInFlight, [name]) ?? 0);
}

export function requireSlot(state: RecordReader, run: RunKind): void {
  if (room(state, laneOf(run)) > 0) return;
  throw new Refusal(
    'concurrency-limit',
    `"${run.agent}" has as many runs in flight as its settings allow. Try again when one has ended, or request the run without claiming it.`,
  );
}

/** Oldest first, of these agents or of any. */
export function* runOffers(state: StateReader, among: string[] | undefined): Generator<Offer, void> {
  const firsts =
    among
      ?.flatMap((agent) => LANE_KINDS.flatMap((kind) => waitingRuns.next(state, laneName({ agent, kind })) ?? []))
      .sort((left, right) => left.since - right.since) ?? waitingRuns.offered(state);
  for (const first of firsts) {
    const count = Math.min(room(state, first), waitingRuns.count(state, first.lane));
    if (count > 0) yield { id: first.id, agent: first.agent, since: first.since, count };
  }
}

/** About how many claims would get work now, counted no further than `enough`. */
export function workOnOffer(state: StateReader, among: string[] | undefined, enough: number): number {
  let total = 0;
  for (const { count } of runOffers(state, among)) if ((total += count) >= enough) return enough;
  return total;
}
