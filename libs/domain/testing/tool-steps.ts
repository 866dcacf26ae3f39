// Steps for the stories of tools. Their connector is "crm".
import { decideCall, type NewCall } from '../calls/decisions.js';
import { planCall } from '../calls/plan.js';
import type { Context } from '../kernel/decision.js';
import { recordOffer } from '../tools/catalog.js';
import { setCredential } from '../tools/credentials.js';
import { Effect } from '../tools/events.js';
import { digest, step, type Step } from './given.js';
import { run } from './run-steps.js';

export const CRM = { find: 'read', refund: 'write', delete: 'destructive' } as const;

export function aConnector(effects: Record<string, Effect> = CRM, memberCredentials = false): Step {
  const tools = Object.entries(effects).map(([name, effect]) => ({ name, effect, hint: effect }));
  const definitions = tools.map(({ name }) => ({ name, inputSchema: {} }));
  const hash = digest(JSON.stringify(definitions));
  return step(recordOffer, { connector: 'crm', tools, memberCredentials, hash }, definitions);
}

export const aCredential = (member: string) => step(setCredential, member, 'crm', `The secret of ${member}`);

/** As the gateway sends it, once a session to the connector is open. */
export const called = (tool: string, request: Partial<NewCall> = {}) =>
  function* (context: Context) {
    const hash = digest(tool, JSON.stringify(request.arguments ?? {}));
    const call = { id: `call-in-${context.command}`, run, tool, hash, arguments: {}, ...request };
    const plan = planCall(context.state, call);
    const credential = plan.next === 'real' ? plan.credential?.encrypted : undefined;
    return yield* decideCall(context, { line: { credential, maker: { node: 'node-1', seconds: 60 } }, ...call });
  };
