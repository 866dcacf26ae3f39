import { type Caller, sees } from '../access/caller.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { type Approval, findApproval, noSuchApproval } from './approval-state.js';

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
