import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import type { ClaimSource } from '../runs/events.js';
import { start } from '../runs/starting.js';
import { findRun } from '../runs/state.js';
import { findTrial, openTrialsIn, roundExamples, SIDES, trialExamples, trialProgress } from './state.js';

/** Judges take runs in turn, so this is the most that a trial puts before one of production. */
export const MOST_WITH_JUDGES = 64;

/** How many of a trial's runs could start now. */
function unclaimedIn(state: RecordReader, id: string): number {
  const { planned, claimed, withJudges } = recorded(state, trialProgress, [id]);
  return withJudges < MOST_WITH_JUDGES ? planned - claimed : 0;
}

/** The trials that have a run for any worker of these agents, oldest first. */
export function* trialOffers(
  state: RecordReader,
  { agents: among, sources }: { agents?: string[]; sources?: ClaimSource[] },
): Generator<{ id: string; count: number }, void> {
  if (sources?.includes('test') === false) return;
  for (const { id, agent, reserved } of openTrialsIn(state)) {
    const count = reserved || among?.includes(agent) === false ? 0 : unclaimedIn(state, id);
    if (count > 0) yield { id, count };
  }
}

/** How many of its executor's claims have an answer now. Once it has concluded, all do. */
export function reservedOnOffer(state: RecordReader, id: string): number {
  return findTrial(state, id).end ? Infinity : unclaimedIn(state, id);
}

/**
 * A trial has no run until one is claimed, so its size fills no lane and uses up nobody's patience. The two sides of an
 * example follow each other, and so meet the same world. Returns the run's id.
 */
export function* startNextRun(context: Context, id: string, leaseSeconds?: number): Decision<string> {
  const { state } = context;
  const trial = findTrial(state, id);
  const { round, claimed } = recorded(state, trialProgress, [id]);
  const [place, side] = [Math.floor(claimed / 2), SIDES[claimed % 2]!];
  const example = state.get(roundExamples, [id])?.[place] ?? place;
  const { criteria, seals } = recorded(state, trialExamples, [id, example]);
  const run = context.newId();
  yield {
    type: 'RunRequested',
    data: {
      run,
      agent: trial.agent,
      source: 'test',
      test: { ...trial[side], writes: 'simulated' },
      trial: { id, example, round, side, startedBy: trial.startedBy },
      criteria,
    },
    seals: { input: seals.input, variables: seals.variables, criteria: seals.criteria },
  };
  yield* start(context, findRun(state, run), leaseSeconds);
  return run;
}

/** For the member who executes a trial. Returns the run's id, or null when none may start yet. */
export function* claimReserved(context: Context, id: string, leaseSeconds?: number): Decision<string | null> {
  const { state, actor } = context;
  const { reserved, startedBy, end } = findTrial(state, id);
  if (!reserved)
    throw new Refusal(
      'forbidden',
      `Trial ${id} is for the workers. To execute one yourself, start it with \`execute\`.`,
    );
  if (actor !== startedBy) throw new Refusal('forbidden', `Only ${startedBy} can claim the runs of trial ${id}.`);
  if (end) throw new Refusal('trial-concluded', `Trial ${id} has concluded as ${end.verdict}, and has no more runs.`);
  return unclaimedIn(state, id) > 0 ? yield* startNextRun(context, id, leaseSeconds) : null;
}
