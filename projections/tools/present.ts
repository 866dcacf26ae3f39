import type * as api from '#libs/api/routes/tools/calls';
import type { Tool } from '#libs/api/routes/tools/tools';
import type { Approval } from '#libs/domain/calls/approvals';
import { handlingIfApproved } from '#libs/domain/calls/plan';
import type { Call } from '#libs/domain/calls/state';
import { Seal, type Sealable, type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { Offer, ToolDefinition } from '#libs/domain/tools/catalog';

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

export function presentApproval(state: RecordReader, approval: Approval): SealableFields<api.Approval> {
  const { id, run, agent, revision, tool, status, requestedAt } = approval;
  return {
    id,
    run,
    agent,
    revision,
    tool,
    arguments: sealed<Json>(approval.arguments),
    status,
    handling: handlingIfApproved(state, approval),
    requestedAt,
    decidedBy: approval.decidedBy ?? null,
    decidedAt: approval.decidedAt ?? null,
    reason: reasonIn(approval.note),
    call: approval.call ?? null,
  };
}

export function presentTools({ connector, tools, definitions }: Offer): SealableFields<Tool>[] {
  return tools.map(({ name, effect }, index) => ({
    name: `${connector}.${name}`,
    connector,
    effect,
    description: sealed(definitions, (all: ToolDefinition[]) => all[index]?.description),
    inputSchema: sealed(definitions, (all: ToolDefinition[]) => all[index]?.inputSchema),
  }));
}
