import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/tools/calls';
import { type Caller, inReach, sees } from '#libs/domain/access/caller';
import { type Approval, findApproval, noSuchApproval } from '#libs/domain/calls/approval-state';
import { approveCall, denyCall } from '#libs/domain/calls/approvals';
import { settleCall } from '#libs/domain/calls/decisions';
import { type Call, findCall, noSuchCall } from '#libs/domain/calls/state';
import { type Seal, type Sealable, type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { findRun } from '#libs/domain/runs/state';
import { listPage } from '#libs/projection-runner/page';
import { runsView } from '#projections/runs/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { approvalList, callList, toolsView } from '#projections/tools/projection';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

type Json = Record<string, unknown>;

export function reasonIn(note: Seal | undefined): Sealable<string | null> {
  return sealed(note, ({ reason }: { reason: string }) => reason);
}

export function presentCall(call: Call): SealableFields<api.ToolCall> {
  const { id, run, agent, revision, effect, status, calledAt, settled } = call;
  return {
    id,
    run,
    agent,
    revision,
    tool: call.tool ?? sealed<string>(call.name),
    effect,
    arguments: sealed<Json>(call.arguments),
    status,
    reason: call.reason ?? null,
    approval: call.approval ?? null,
    member: call.member ?? null,
    reply: sealed<Json>(call.reply),
    calledAt,
    finishedAt: call.finishedAt ?? null,
    settled: settled ? { by: settled.by, at: settled.at, reason: reasonIn(settled.note) } : null,
  };
}

function presentApproval(approval: Approval): SealableFields<api.Approval> {
  const { id, run, agent, revision, tool, status, requestedAt } = approval;
  return {
    id,
    run,
    agent,
    revision,
    tool,
    arguments: sealed<Json>(approval.arguments),
    status,
    requestedAt,
    decidedBy: approval.decidedBy ?? null,
    decidedAt: approval.decidedAt ?? null,
    reason: reasonIn(approval.note),
    call: approval.call ?? null,
  };
}

interface Reader {
  state: RecordReader;
  caller: Caller;
}

function approvalInReach({ state, caller }: Reader, id: string): Approval {
  const approval = findApproval(state, id);
  if (!sees(caller, approval.agent)) throw noSuchApproval(id);
  return approval;
}

function callInReach({ state, caller }: Reader, id: string): Call {
  const call = findCall(state, id);
  if (!sees(caller, call.agent)) throw noSuchCall(id);
  return call;
}

function theApproval(reader: Reader, { approval }: { approval: string }): Sealable<api.Approval> {
  return presentApproval(approvalInReach(reader, approval));
}

@Handlers()
export class CallHandlers {
  readonly listCalls = query(routes.listCalls, {
    permission: 'readRuns',
    views: [toolsView, runsView],
    answer: ({ views }, { run, ...paging }) =>
      listPage(views, callList, paging, { where: { run: findRun(views, run).id } }, presentCall),
  });

  readonly listWrites = query(routes.listWrites, {
    permission: 'readRuns',
    views: [toolsView, timeline],
    answer({ views, caller }, { agent, revision, run, status, ...rest }) {
      const where = { agent: inReach(caller, agent), revision, run, status, realWrite: 1 };
      return listPage(views, callList, rest, { where, ...positionsWithin(views, rest) }, presentCall);
    },
  });

  readonly settleWrite = command(routes.settleWrite, {
    permission: 'operate',
    decide: (context, { call, outcome, reason }) => settleCall(context, callInReach(context, call), outcome, reason),
    answer: (context, { call }) => presentCall(callInReach(context, call)),
  });

  readonly listApprovals = query(routes.listApprovals, {
    permission: 'readRuns',
    views: [toolsView],
    answer({ views, caller }, { agent, run, status, ...paging }) {
      const where = { agent: inReach(caller, agent), run, status };
      return listPage(views, approvalList, paging, { where }, presentApproval);
    },
  });

  readonly getApproval = query(routes.getApproval, {
    permission: 'readRuns',
    views: [toolsView],
    answer: ({ views, caller }, input) => theApproval({ state: views, caller }, input),
  });

  readonly approveCall = command(routes.approveCall, {
    permission: 'operate',
    decide: (context, { approval }) => approveCall(approvalInReach(context, approval)),
    answer: theApproval,
  });

  readonly denyCall = command(routes.denyCall, {
    permission: 'operate',
    decide: (context, { approval, reason }) => denyCall(context, approvalInReach(context, approval), reason),
    answer: theApproval,
  });
}
