import { type Caller, sees } from '../access/caller.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { notFound, Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table, update } from '../kernel/state.js';
import type { approvalEvents, ApprovalStatus } from './events.js';

export interface Approval {
  id: string;
  run: string;
  agent: string;
  revision: number;
  tool: string;
  arguments: Seal;
  status: ApprovalStatus;
  requestedAt: string;
  decidedBy?: string;
  decidedAt?: string;
  note?: Seal;
  /** The call that it came to, which uses it up. */
  call?: string;
}

export const approvals = table<[id: string], Approval>('approvals');

export const approvalFold: Fold<keyof typeof approvalEvents> = {
  ApprovalRequested(state, { data: { approval: id, run, agent, revision, tool }, seals, time }) {
    const asked = { id, run, agent, revision, tool, arguments: seals.arguments };
    state.put(approvals, [id], { ...asked, status: 'pending', requestedAt: time });
  },
  ApprovalGranted: (state, { data, actor, time }) =>
    update(state, approvals, [data.approval], { status: 'approved', decidedBy: actor, decidedAt: time }),
  ApprovalDenied: (state, { data, seals: { note }, actor, time }) =>
    update(state, approvals, [data.approval], { status: 'denied', decidedBy: actor, decidedAt: time, note }),
  ApprovalVoided: (state, { data }) => update(state, approvals, [data.approval], { status: 'voided' }),
  ToolCalled(state, { data: { approval, call } }) {
    if (approval !== undefined) update(state, approvals, [approval], { call });
  },
};

export function noSuchApproval(id: string): Refusal {
  return notFound(`approval ${id}`);
}

export function findApproval(state: RecordReader, id: string): Approval {
  const approval = state.get(approvals, [id]);
  if (!approval) throw noSuchApproval(id);
  return approval;
}

export function* approveCall(approval: Approval): Decision {
  if (approval.status === 'approved') return;
  yield { type: 'ApprovalGranted', data: stillPending(approval) };
}

export function* denyCall(context: Context, approval: Approval, reason: string | undefined): Decision {
  if (approval.status === 'denied') return;
  const note = sealIfGiven(context, reason === undefined ? undefined : { reason });
  yield { type: 'ApprovalDenied', data: stillPending(approval), seals: { note } };
}

function stillPending({ id, run, agent, status, decidedBy }: Approval): {
  run: string;
  agent: string;
  approval: string;
} {
  if (status === 'pending') return { run, agent, approval: id };
  if (status === 'voided')
    throw new Refusal('approval-voided', `Run ${run} has ended, so this call will never be made. Start a new run.`);
  throw new Refusal('approval-decided', `${decidedBy} has already ${status} this call, and that cannot be changed.`);
}

export function approvalInReach({ state, caller }: { state: RecordReader; caller: Caller }, id: string): Approval {
  const approval = findApproval(state, id);
  if (!sees(caller, approval.agent)) throw noSuchApproval(id);
  return approval;
}
