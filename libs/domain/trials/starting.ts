import { forManifest } from '#libs/configuration/criteria';
import type { Criterion } from '#libs/configuration/schema';
import { type Caller, may, sees } from '../access/caller.js';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import type { SealsOf } from '../kernel/event.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { requireIntact } from '../revisions/intact.js';
import { activeRevision, findRevision, findVersion, type Revision } from '../revisions/state.js';
import { requireHash } from '../revisions/review.js';
import { isForgotten } from '../runs/forgotten.js';
import { pinTo } from '../runs/starting.js';
import { noSuchRun, runs } from '../runs/state.js';
import { unenforcedAmong } from '../tools/catalog.js';

/** With a `run` and no `input`, it replays that run. Its criteria have their ids. */
export interface GivenExample {
  name?: string;
  input?: unknown;
  variables?: Record<string, string>;
  criteria?: Criterion[];
  run?: string;
}

export interface TrialRequest {
  examples: GivenExample[];
  examplesHash: string;
  /** The active revision by default. */
  base?: number;
  /** The candidate's hash, as the caller read it. */
  hash?: string;
  execute?: boolean;
  proposal?: string;
}

type Pieces = SealsOf<'TrialExampleAdded'>;

export function unenforcedOf(state: RecordReader, sides: Revision[]): string[] {
  return [...new Set(sides.flatMap((side) => unenforcedAmong(state, findVersion(state, side).manifest)))];
}

/** What an example takes over from the run that it replays. Undefined if that was erased. */
function replayed(state: RecordReader, agent: string, { run: id, input, variables }: GivenExample): Pieces | undefined {
  if (id !== undefined && isForgotten(state, id)) return undefined;
  if (id === undefined || input !== undefined) return {};
  const run = state.get(runs, [id]);
  if (run?.agent !== agent) throw noSuchRun(id);
  const pieces = { input: run.input, variables: variables ? undefined : run.labels?.seals.variables };
  return Object.values(pieces).some((seal) => seal && isErased(state, seal)) ? undefined : pieces;
}

/** Returns the trial's id. */
export function* startTrial(
  context: Context,
  caller: Caller,
  agent: string,
  number: number,
  request: TrialRequest,
): Decision<string> {
  const { state } = context;
  const candidate = findRevision(state, agent, number);
  const base = request.base === undefined ? activeRevision(state, agent) : findRevision(state, agent, request.base);
  if (!base.activation)
    throw new Refusal('never-active', `Revision ${base.number} has never been active. Try against one that has.`);
  requireHash(candidate, request.hash);
  for (const side of [candidate, base]) requireIntact(state, side, 'be tried');
  if (request.examples.length === 0)
    throw new Refusal('invalid', `There are no examples, and no past runs of "${agent}" to replay. Send an example.`);
  const kept = request.examples.flatMap((example) => {
    const shared = replayed(state, agent, example);
    return shared ? [{ example, shared }] : [];
  });
  if (kept.length === 0)
    throw new Refusal(
      'content-erased',
      `The input of run ${request.examples[0]?.run} was erased, and no other example is left. Send one of your own.`,
    );

  const trial = context.newId();
  const production = findAgent(state, agent).staging?.production;
  yield {
    type: 'TrialStarted',
    data: {
      trial,
      agent,
      production,
      base: pinTo(base),
      candidate: pinTo(candidate),
      size: kept.length,
      leftOut: request.examples.length - kept.length,
      examplesHash: request.examplesHash,
      reserved: request.execute === true,
      byOperator: may(caller, 'operate') && sees(caller, production ?? agent),
      unenforced: unenforcedOf(state, [base, candidate]),
      proposal: request.proposal,
    },
  };
  for (const [index, { example, shared }] of kept.entries()) {
    const criteria = example.criteria?.length ? example.criteria : undefined;
    // A file may have been made from the runs of another workspace.
    const run = example.run !== undefined && state.get(runs, [example.run]) ? example.run : undefined;
    yield {
      type: 'TrialExampleAdded',
      data: { trial, agent, example: index, run, criteria: criteria?.map(forManifest) },
      seals: {
        name: sealIfGiven(context, example.name),
        input: shared.input ?? sealIfGiven(context, example.input),
        variables: shared.variables ?? sealIfGiven(context, example.variables),
        criteria: sealIfGiven(context, criteria),
      },
    };
  }
  return trial;
}
