import { type Agent, agents, findAgent, modeOf } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import type { DataOf } from '../kernel/event.js';
import { type HashedLabels, sealLabels } from '../kernel/labels.js';
import { invalidField, Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { requireIntact } from '../revisions/intact.js';
import { requireReviewed } from '../revisions/review.js';
import { findRevision, type Revision } from '../revisions/state.js';
import { assign } from './assignment.js';
import type { Pin, RequestSource, TestWrites } from './events.js';
import { isForgotten } from './forgotten.js';
import { productionInFlight } from './in-flight.js';
import { findRun, isProduction, modeNow, noSuchRun, type Run } from './state.js';
import { type Lane, laneOf, sourceOf } from './waiting.js';

export const DEFAULT_LEASE_SECONDS = 60;

export interface RunRequest {
  input?: unknown;
  labels?: HashedLabels;
  /** A run of the same agent, whose input is used. */
  replayOf?: string;
  claim?: boolean;
  leaseSeconds?: number;
}

export function pinTo({ number, version, hash }: Revision): Pin {
  return { revision: number, version, hash };
}

/** Returns the run's id. */
export function* requestRun(context: Context, agent: string, request: RunRequest): Decision<string> {
  findAgent(context.state, agent);
  return yield* requestByHand(context, { agent, source: 'api' }, request);
}

export function* requestTestRun(
  context: Context,
  agent: string,
  number: number,
  request: RunRequest & { writes?: TestWrites; fixtures?: boolean },
): Decision<string> {
  const { state } = context;
  const { writes = 'simulated', fixtures } = request;
  const revision = findRevision(state, agent, number);
  requireIntact(state, revision, 'be tested');
  if (writes === 'real' && modeOf(findAgent(state, agent)) !== 'live') {
    throw new Refusal(
      'agent-in-dry-run',
      `"${agent}" is in dry run, so a test cannot write for real throughout. Promote it, or supervise the test.`,
    );
  }
  if (writes !== 'simulated') requireReviewed(state, revision, 'be tested with real writes');
  if (fixtures) requireServable(findAgent(state, agent), request.replayOf, writes);
  const test = { ...pinTo(revision), writes };
  return yield* requestByHand(context, { agent, source: 'test', test, fixtures }, request);
}

function* requestByHand(
  context: Context,
  kind: Omit<DataOf<'RunRequested'>, 'run'>,
  request: RunRequest,
): Decision<string> {
  const { state } = context;
  const { replayOf, claim, leaseSeconds } = request;
  if (isHeldByPause(state, { writes: kind.test?.writes, ...kind })) {
    throw new Refusal(
      'agent-paused',
      `"${kind.agent}" is paused, and starts nothing but simulated test runs. Resume it first.`,
    );
  }
  if (replayOf !== undefined && request.input !== undefined) {
    throw new Refusal('invalid', 'A replay takes the input of its run. Send `input` or `replayOf`, not both.');
  }
  const replayed = replayOf === undefined ? undefined : findRun(state, replayOf);
  if (replayed && replayed.agent !== kind.agent) throw noSuchRun(replayed.id);
  if (replayed && (isForgotten(state, replayed.id) || (replayed.input && isErased(state, replayed.input))))
    throw new Refusal('content-erased', `The input of run ${replayed.id} was erased. Send an input of your own.`);

  const variables = request.labels?.variables ? undefined : replayed?.labels?.seals.variables;
  if (variables && isErased(state, variables))
    throw new Refusal('content-erased', `The variables of run ${replayOf} were erased. Send variables of your own.`);

  const run = context.newId();
  const input = replayed ? replayed.input : sealIfGiven(context, request.input);
  const { hashes: labels, seals } = sealLabels(context, request.labels);
  yield {
    type: 'RunRequested',
    data: { run, ...kind, replayOf, labels },
    seals: { input, ...seals, ...(variables && { variables }) },
  };
  if (claim) yield* start(context, findRun(state, run), leaseSeconds);
  return run;
}

export function* start(context: Context, run: Run, leaseSeconds = DEFAULT_LEASE_SECONDS): Decision {
  const { state } = context;
  requireSlot(state, run);
  const { revision, rollout } = assign(context, run);
  const pin = run.pin ?? pinTo(findRevision(state, run.agent, revision));
  const mode = modeNow(run, findAgent(state, run.agent));
  const source = run.source as RequestSource;
  yield { type: 'RunStarted', data: { run: run.id, agent: run.agent, source, ...pin, mode, leaseSeconds, rollout } };
}

function requireServable({ name, settings }: Agent, replayOf: string | undefined, writes: TestWrites): void {
  if (replayOf === undefined || writes !== 'simulated')
    throw invalidField('fixtures', 'Only a replay with simulated writes can be served from fixtures');
  if (settings.recordFixtures) return;
  throw new Refusal(
    'no-fixture-consent',
    `"${name}" keeps no fixtures. Turn on its setting \`recordFixtures\`, and replay a run that is made after that.`,
  );
}

type RunKind = Pick<Run, 'agent' | 'source' | 'writes'>;

function isHeldByPause(state: RecordReader, run: RunKind): boolean {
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

function requireSlot(state: RecordReader, run: RunKind): void {
  if (room(state, laneOf(run)) > 0) return;
  throw new Refusal(
    'concurrency-limit',
    `"${run.agent}" has as many runs in flight as its settings allow. Try again when one has ended, or request the run without claiming it.`,
  );
}
