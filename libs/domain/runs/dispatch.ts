import { agents } from '../agents/state.js';
import { Backlog, type Waiting } from '../backlog.js';
import type { Fold } from '../fold.js';
import { Refusal } from '../refusal.js';
import { addTo, type RecordReader, recorded, type State, type StateReader, table } from '../state.js';
import { isProduction, type Run, runs } from './state.js';

/** An agent's waiting runs stand in one lane for each set of things that can hold them up. */
const LANES = ['production', 'real-test', 'simulated-test'] as const;

const waitingRuns = new Backlog('waiting_runs');
const productionInFlight = table<[agent: string], number>('production_in_flight');

function waiting(run: Run): Waiting {
  const lane: (typeof LANES)[number] = isProduction(run)
    ? 'production'
    : run.writes === 'simulated'
      ? 'simulated-test'
      : 'real-test';
  return { lane: `${run.agent}/${lane}`, rank: 0, since: run.position, id: run.id };
}

function countInFlight(state: State, run: Run, change: number): void {
  if (isProduction(run)) addTo(state, productionInFlight, [run.agent], change);
}

export const dispatchFold: Fold<never, State> = {
  RunRequested: (state, { data }) => waitingRuns.add(state, waiting(recorded(state, runs, [data.run]))),
  RunStarted(state, { data }) {
    const run = recorded(state, runs, [data.run]);
    waitingRuns.remove(state, waiting(run));
    countInFlight(state, run, 1);
  },
  RunFinished(state, { data }) {
    const run = recorded(state, runs, [data.run]);
    if (run.start) countInFlight(state, run, -1);
    else waitingRuns.remove(state, waiting(run));
  },
};

type RunKind = Pick<Run, 'agent' | 'source' | 'writes'>;

export function isHeldByPause(state: RecordReader, run: RunKind): boolean {
  return recorded(state, agents, [run.agent]).paused && run.writes !== 'simulated';
}

function lacksSlot(state: RecordReader, run: RunKind): boolean {
  const { concurrency } = recorded(state, agents, [run.agent]).settings;
  return isProduction(run) && (state.get(productionInFlight, [run.agent]) ?? 0) >= (concurrency ?? Infinity);
}

export function requireSlot(state: RecordReader, run: RunKind): void {
  if (!lacksSlot(state, run)) return;
  throw new Refusal(
    'concurrency-limit',
    `"${run.agent}" has as many runs in flight as its settings allow. Try again when one has ended, or request the run without claiming it.`,
  );
}

/** The oldest waiting run that may start now, of these agents or of any. */
export function oldestEligible(state: StateReader, among: string[] | undefined): Run | undefined {
  const offered =
    among
      ?.flatMap((agent) => LANES.flatMap((lane) => waitingRuns.next(state, `${agent}/${lane}`) ?? []))
      .sort((left, right) => left.since - right.since) ?? waitingRuns.offered(state);
  for (const { id } of offered) {
    const run = recorded(state, runs, [id]);
    if (!isHeldByPause(state, run) && !lacksSlot(state, run)) return run;
  }
  return undefined;
}
