import { type Caller, sees } from '../access/caller.js';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import type { RecordReader } from '../kernel/state.js';
import { pinnedManifest } from '../runs/in-flight.js';
import { enforceLimits } from '../runs/reporting.js';
import { findRun } from '../runs/state.js';
import { effectIn } from '../tools/catalog.js';
import type { CallOutcome } from './events.js';
import { type CallRequest, type Plan, planCall } from './plan.js';
import { type Call, findCall, noSuchCall } from './state.js';

/** What came of opening a session to the connector, for this credential. */
export type Line = { credential?: Seal } & (
  { maker: { node: string; seconds: number } } | { failure: 'connector-down' | 'no-credential' }
);

export interface NewCall extends CallRequest {
  /** Its id, if it comes to be recorded. */
  id: string;
  arguments: Record<string, unknown>;
  line?: Line;
}

export type Progress =
  /** It is on the log as real, and must now be sent, once. */
  | { next: 'send' }
  | { next: 'connect' }
  | { next: 'wait'; awaited: string }
  | { next: 'answer'; call: string }
  | { next: 'ended' };

/** A real call is recorded only with its session open, so that nothing stands between the decision and the call. */
export function* decideCall(context: Context, request: NewCall): Decision<Progress> {
  yield* enforceLimits(context, request.run);
  const plan = planCall(context.state, request);
  const { id, line } = request;
  switch (plan.next) {
    case 'wait':
    case 'ended':
      return plan;
    case 'repeat':
      // Without a key the run may have meant a second write, so the log shows that it was held back.
      if (plan.call.unheard || request.key === undefined) yield { type: 'ToolCallRepeated', data: about(plan.call) };
      return { next: 'answer', call: plan.call.id };
    case 'ask':
      return { next: 'wait', awaited: yield* askForApproval(context, request) };
    case 'real':
      if (!line || line.credential !== plan.credential?.encrypted) return { next: 'connect' };
      if ('maker' in line) {
        yield* recordCall(context, request, plan, line.maker);
        return { next: 'send' };
      }
      yield* recordCall(context, request, { next: 'refused', reason: line.failure, approval: plan.approval });
      return { next: 'answer', call: id };
    case 'simulated':
    case 'replayed':
    case 'refused':
      yield* recordCall(context, request, plan);
      return { next: 'answer', call: id };
  }
}

function placeOf({ state }: Context, { run: id }: NewCall): { run: string; agent: string; revision: number } {
  const { agent, pin } = findRun(state, id);
  if (!pin) throw new Error(`Run ${id} calls a tool, yet has not started`);
  return { run: id, agent, revision: pin.revision };
}

function* askForApproval(context: Context, request: NewCall): Decision<string> {
  const { tool, hash, key } = request;
  const approval = context.newId();
  yield {
    type: 'ApprovalRequested',
    data: { ...placeOf(context, request), approval, tool, hash, key },
    seals: { arguments: context.seal(request.arguments) },
  };
  return approval;
}

function* recordCall(
  context: Context,
  request: NewCall,
  plan: Exclude<Plan, { next: 'ask' | 'wait' | 'repeat' | 'ended' }>,
  maker?: { node: string; seconds: number },
): Decision {
  const { state, seal } = context;
  const { id: call, run, tool, hash, key } = request;
  const isListed = pinnedManifest(state, findRun(state, run)).tools.includes(tool);
  yield {
    type: 'ToolCalled',
    data: {
      ...placeOf(context, request),
      call,
      tool: isListed ? tool : null,
      effect: effectIn(state, tool) ?? null,
      hash,
      key,
      handling: plan.next,
      reason: plan.next === 'refused' ? plan.reason : undefined,
      approval: plan.approval?.id,
      member: plan.next === 'real' ? plan.credential?.member : undefined,
      maker,
    },
    seals: {
      arguments: plan.approval?.arguments ?? seal(request.arguments),
      name: isListed ? undefined : seal(tool),
      reply: plan.next === 'replayed' ? plan.fixture : undefined,
    },
  };
}

export interface CallEnd {
  outcome: CallOutcome;
  unheard: boolean;
  reply?: object;
  connectorDown?: string;
}

/** Its maker's word also replaces an `unknown` that another node recorded in the meantime. */
export function* finishCall(context: Context, id: string, { outcome, reply, ...end }: CallEnd): Decision {
  const call = findCall(context.state, id);
  if (call.status !== 'in-flight' && (call.status !== 'unknown' || outcome === 'unknown')) return;
  const { recordFixtures } = findAgent(context.state, call.agent).settings;
  yield {
    type: 'ToolCallFinished',
    // A read changes nothing, so there is nothing for a person to find out.
    data: { ...about(call), outcome: outcome === 'unknown' && call.effect === 'read' ? 'failed' : outcome, ...end },
    seals: { reply: sealIfGiven(context, recordFixtures ? reply : undefined) },
  };
}

/** Its maker is gone. It is never sent again. */
export function loseCall(context: Context, id: string): Decision {
  return finishCall(context, id, { outcome: 'unknown', unheard: true });
}

export function* settleCall(context: Context, call: Call, outcome: 'succeeded' | 'failed', reason?: string): Decision {
  if (call.settled && call.status === outcome) return;
  if (call.status !== 'unknown') {
    throw new Refusal(
      'outcome-known',
      `The status of call ${call.id} is ${call.status}. Only a write whose outcome is unknown can be settled.`,
    );
  }
  const note = sealIfGiven(context, reason === undefined ? undefined : { reason });
  yield { type: 'ToolCallSettled', data: { ...about(call), outcome }, seals: { note } };
}

function about({ run, agent, id }: Call): { run: string; agent: string; call: string } {
  return { run, agent, call: id };
}

export function callInReach({ state, caller }: { state: RecordReader; caller: Caller }, id: string): Call {
  const call = findCall(state, id);
  if (!sees(caller, call.agent)) throw noSuchCall(id);
  return call;
}
