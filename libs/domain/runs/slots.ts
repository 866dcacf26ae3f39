import { agents } from '../agents/state.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { productionInFlight } from './in-flight.js';
import { isProduction, type Run } from './state.js';
import { type Lane, laneOf, sourceOf } from './waiting.js';

type RunKind = Pick<Run, 'agent' | 'source' | 'writes'>;

export function isHeldByPause(state: RecordReader, run: RunKind): boolean {
  return recorded(state, agents, [run.agent]).paused && run.writes !== 'simulated';
}

/** How many more runs may start in a lane. */
export function room(state: RecordReader, { agent: name, kind }: Lane): number {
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
