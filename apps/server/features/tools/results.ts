import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { CALL_KEY, CALL_RECEIPT, type CallReceipt } from '#libs/api/gateway';
import { LIMITS } from '#libs/configuration/limits';
import { findAgent } from '#libs/domain/agents/state';
import { findApproval } from '#libs/domain/calls/approvals';
import type { NewCall } from '#libs/domain/calls/decisions';
import type { CallRefusal } from '#libs/domain/calls/events';
import { actingMember } from '#libs/domain/calls/plan';
import { type Call, findCall } from '#libs/domain/calls/state';
import { sealed } from '#libs/domain/kernel/sealed';
import { findRun } from '#libs/domain/runs/state';
import { reasonIn } from '#projections/tools/present';
import { said } from '../../platform/http/mcp.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

/** What a connector gave: its reply, or in its place what went wrong. */
export type Heard = { reply: CallToolResult } | { fault: string };

/** What the caller of a call that has come to an end is told. */
export async function resultOf(
  workspace: Workspace,
  id: string,
  request: NewCall,
  heard?: Heard,
): Promise<CallToolResult> {
  const { state } = workspace.writer;
  const call = asHeard(findCall(state, id), heard);
  const { recordFixtures } = findAgent(state, call.agent).settings;
  const reply =
    heard && 'reply' in heard
      ? heard.reply
      : await workspace.content.open<CallToolResult | null>(sealed<CallToolResult>(call.reply));
  const fault = heard && 'fault' in heard ? ` ${heard.fault}` : '';
  const isError = call.status !== 'succeeded' && call.status !== 'simulated';
  const result = reply ?? said((await explain(workspace, call, request.tool)) + fault, isError);
  const repeat = id !== request.id;
  const receipt: CallReceipt = { id, status: call.status, repeat, transient: reply !== null && !recordFixtures };
  // A client that sends keys retries behind its model's back, and the model asked only once.
  const note = repeat && request.key === undefined ? said(repeatNote(call), false).content : [];
  return { ...result, content: [...result.content, ...note], _meta: { ...result._meta, [CALL_RECEIPT]: receipt } };
}

function repeatNote({ id, status }: Call): string {
  const onPurpose =
    status === 'unknown'
      ? `have a person run "revline writes settle ${id} failed" first`
      : `send it with a new id in _meta["${CALL_KEY}"]`;
  return `This is a repeat of call ${id}, so it got that call's result and was not made again. To make it again on purpose, ${onPurpose}.`;
}

/** A read is answered before its outcome is on the log. */
function asHeard(call: Call, heard: Heard | undefined): Call {
  if (call.status !== 'in-flight' || !heard) return call;
  return { ...call, status: 'reply' in heard && !heard.reply.isError ? 'succeeded' : 'failed' };
}

async function explain(workspace: Workspace, call: Call, tool: string): Promise<string> {
  switch (call.status) {
    case 'simulated':
      return `Dry run: this call to ${tool} was simulated, and changed nothing. Go on as if it had succeeded.`;
    case 'refused':
      return `The call to ${tool} was refused, and not made. ${await whyRefused(workspace, call)}`;
    case 'replayed':
      return `The recorded reply of ${tool} was erased.`;
    case 'succeeded':
      return `This call to ${tool} has already been made, and succeeded. Its reply was not kept.`;
    case 'failed':
      return `The call to ${tool} failed.`;
    case 'in-flight':
    case 'unknown':
      return `The outcome of this call to ${tool} is unknown: it may have been made. It is not sent again until a person has settled call ${call.id}.`;
  }
}

const REFUSALS: Record<Exclude<CallRefusal, 'denied' | 'no-credential'>, string> = {
  'not-in-revision': "It is not a tool of this run's revision.",
  'not-in-catalog': 'No connector offers it.',
  unacknowledged: 'It is destructive, and nobody has acknowledged it for this agent.',
  'no-fixture': 'This replay is served from fixtures, and none was recorded for these arguments.',
  'too-many-approvals': `The limit of ${LIMITS.openApprovals} calls of this run already wait for approval.`,
  'connector-down': 'Its connector is not available.',
};

async function whyRefused({ writer: { state }, content }: Workspace, call: Call): Promise<string> {
  const { reason = 'denied', approval = '' } = call;
  if (reason === 'no-credential')
    return `${actingMember(state, findRun(state, call.run))} has no credential for its connector.`;
  if (reason !== 'denied') return REFUSALS[reason];
  const { decidedBy, note } = findApproval(state, approval);
  const given = await content.open<string | null>(reasonIn(note));
  return `${decidedBy} denied it${given ? `: ${given}` : '.'}`;
}
