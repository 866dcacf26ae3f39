import { findAgent, modeOf } from '../agents/state.js';
import { requireServable } from '../calls/fixtures.js';
import type { DataOf } from '../events.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased, requireIntact } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded } from '../kernel/state.js';
import { cases } from '../queues/state.js';
import { requireReviewed } from '../revisions/review.js';
import { activeRevision, findRevision, type Revision } from '../revisions/state.js';
import { isHeldByPause, type Offer, oldestOffer, requireSlot, type Wanted } from '../scheduling/claiming.js';
import type { Pin, TestWrites } from './events.js';
import { findRun, modeNow, noSuchRun, type Run } from './state.js';

export const DEFAULT_LEASE_SECONDS = 60;

export interface RunRequest {
  input?: unknown;
  /** A run of the same agent, whose input is used. */
  replayOf?: string;
  claim?: boolean;
  leaseSeconds?: number;
}

function pinTo({ number, version, hash }: Revision): Pin {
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
  if (replayed?.input && isErased(state, replayed.input))
    throw new Refusal('content-erased', `The input of run ${replayed.id} was erased. Send an input of your own.`);

  const run = context.newId();
  const input = replayed ? replayed.input : sealIfGiven(context, request.input);
  yield { type: 'RunRequested', data: { run, ...kind, replayOf }, seals: { input } };
  if (claim) yield* start(context, findRun(state, run), leaseSeconds);
  return run;
}

/** Returns the run's id, or null when nothing may start. */
export function* claimRun(context: Context, wanted: Wanted, leaseSeconds?: number): Decision<string | null> {
  const offer = oldestOffer(context.state, wanted);
  if (!offer) return null;
  const run = offer.trigger === undefined ? offer.id : yield* requestForCase(context, offer);
  yield* start(context, findRun(context.state, run), leaseSeconds);
  return run;
}

/** A case has no run until it is claimed, so it meets whichever revision is active then. */
function* requestForCase({ state, newId }: Context, { id, agent, trigger }: Offer): Decision<string> {
  const run = newId();
  const { input } = recorded(state, cases, [id]);
  yield { type: 'RunRequested', data: { run, agent, source: 'case', trigger, case: id }, seals: { input } };
  return run;
}

function* start({ state }: Context, run: Run, leaseSeconds = DEFAULT_LEASE_SECONDS): Decision {
  requireSlot(state, run);
  const pin = run.pin ?? pinTo(activeRevision(state, run.agent));
  const mode = modeNow(run, findAgent(state, run.agent));
  yield { type: 'RunStarted', data: { run: run.id, agent: run.agent, source: run.source, ...pin, mode, leaseSeconds } };
}
