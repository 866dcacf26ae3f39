import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { AlertChannel } from './events.js';
import { alertRecipients } from './state.js';

export interface Recipients {
  email?: { hash: string; address: string };
  endpoint?: string;
}

export function* setRecipients(context: Context, agent: string, { email, endpoint }: Recipients): Decision {
  findAgent(context.state, agent);
  const current = context.state.get(alertRecipients, [agent]);
  if (current?.email?.hash === email?.hash && current?.endpoint === endpoint) return;
  yield {
    type: 'AlertRecipientsChanged',
    data: { agent, email: email?.hash ?? null, endpoint: endpoint ?? null },
    seals: { email: sealIfGiven(context, email?.address) },
  };
}

/** Follows the failure of a production run. */
export function* raiseAlerts({ state, newId }: Context, run: { id: string; agent: string }): Decision {
  const recipients = state.get(alertRecipients, [run.agent]);
  for (const channel of AlertChannel.options) {
    if (recipients?.[channel])
      yield { type: 'AlertRaised', data: { alert: newId(), agent: run.agent, run: run.id, channel } };
  }
}
