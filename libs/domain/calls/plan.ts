import { LIMITS } from '#libs/configuration/limits';
import { members } from '../access/state.js';
import { agents, findAgent } from '../agents/state.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { openApprovals } from '../runs/approval-waits.js';
import { pinnedManifest } from '../runs/in-flight.js';
import { findRun, isOpen, modeNow, type Run } from '../runs/state.js';
import { unacknowledged } from '../tools/acknowledgment.js';
import { effectIn, offerOf, splitToolName } from '../tools/catalog.js';
import { type Credential, credentialOf } from '../tools/credentials.js';
import type { Approval } from './approvals.js';
import type { CallRefusal } from './events.js';
import { nextFixture } from './fixtures.js';
import { attemptOf, type CallIdentity, repeatedAttempt } from './repeats.js';
import type { Call } from './state.js';

export interface CallRequest extends CallIdentity {
  tool: string;
  /** The approval or the call that this request has been waiting for. */
  awaited?: string;
}

/** How a call that is new, or newly approved, is to be handled. */
export type Ruling =
  | { next: 'real'; credential?: Credential }
  | { next: 'simulated' }
  | { next: 'replayed'; fixture: Seal }
  | { next: 'refused'; reason: CallRefusal }
  | { next: 'ask' };

export type Plan =
  | (Ruling & { approval?: Approval })
  | { next: 'wait'; awaited: string }
  | { next: 'repeat'; call: Call }
  | { next: 'ended' };

/** What a request comes to as things stand. Only a decision in the writer may act on it. */
export function planCall(state: RecordReader, request: CallRequest): Plan {
  const { awaited } = request;
  const { approval, call } = awaited ? attemptOf(state, awaited) : repeatedAttempt(state, request);
  if (call) return call.status === 'in-flight' ? { next: 'wait', awaited: call.id } : { next: 'repeat', call };
  const run = findRun(state, request.run);
  if (!isOpen(run)) return { next: 'ended' };
  if (approval?.status === 'pending') return { next: 'wait', awaited: approval.id };
  if (approval?.status === 'denied') return { ...refused('denied'), approval };
  return { ...rule(state, run, request, approval?.status === 'approved'), approval };
}

/** What approving a call would come to, as things stand. Null unless it waits for that. */
export function handlingIfApproved(
  state: RecordReader,
  { run, tool, status }: Approval,
): 'real' | 'simulated' | 'refused' | null {
  if (status !== 'pending') return null;
  // The hash only finds fixtures, and a run that is served from those never asks.
  const { next } = rule(state, findRun(state, run), { tool, hash: '' }, true);
  return next === 'real' || next === 'refused' ? next : 'simulated';
}

/** The tools and gates are the pinned ones. The catalog, the mode and the acknowledgments are those of now. */
function rule(
  state: RecordReader,
  run: Run,
  { tool, hash }: Pick<CallRequest, 'tool' | 'hash'>,
  isApproved: boolean,
): Ruling {
  const { tools, gates } = pinnedManifest(state, run);
  if (!tools.includes(tool)) return refused('not-in-revision');
  const effect = effectIn(state, tool);
  if (effect === undefined) return refused('not-in-catalog');

  const writes = effect !== 'read';
  if (run.fixtures) {
    const fixture = nextFixture(state, run, hash);
    if (fixture) return { next: 'replayed', fixture };
    return writes ? { next: 'simulated' } : refused('no-fixture');
  }
  const isSupervised = writes && run.writes === 'supervised';
  if (writes && !isSupervised && modeNow(run, findAgent(state, run.agent)) === 'dry-run') return { next: 'simulated' };
  if (unacknowledged(state, run.agent, [tool]).length > 0) return refused('unacknowledged');

  const { connector } = splitToolName(tool);
  const isPersonal = offerOf(state, connector)?.memberCredentials;
  const credential = isPersonal ? credentialOf(state, actingMember(state, run), connector) : undefined;
  if (isPersonal && !credential) return refused('no-credential');

  if (isApproved || !(isSupervised || gates.includes(tool))) return { next: 'real', credential };
  return openApprovals(run).length < LIMITS.openApprovals ? { next: 'ask' } : refused('too-many-approvals');
}

function refused(reason: CallRefusal): Ruling {
  return { next: 'refused', reason };
}

/** Whose credentials a run's tools use. A test borrows the agent's only if its starter may change production. */
export function actingMember(state: RecordReader, run: Run): string {
  const role = state.get(members, [run.requestedBy])?.role;
  if (run.source === 'test' && role !== 'operator' && role !== 'admin') return run.requestedBy;
  const { runAs, createdBy } = recorded(state, agents, [run.agent]);
  return runAs ?? createdBy;
}
