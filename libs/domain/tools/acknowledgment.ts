import { agents, findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { invalidField } from '../kernel/refusal.js';
import { recorded, type RecordReader, update } from '../kernel/state.js';
import { effectIn } from './catalog.js';

export const acknowledgmentFold: Fold = {
  DestructiveToolsAcknowledged(state, { data }) {
    const { acknowledged = [] } = recorded(state, agents, [data.agent]);
    update(state, agents, [data.agent], { acknowledged: [...acknowledged, ...data.tools] });
  },
};

export function unacknowledged(state: RecordReader, agent: string, tools: string[]): string[] {
  const { acknowledged = [] } = recorded(state, agents, [agent]);
  return tools.filter((tool) => effectIn(state, tool) === 'destructive' && !acknowledged.includes(tool));
}

/** A tool that is not destructive today is left out, so that it needs an acknowledgment if it becomes so. */
export function* acknowledge({ state }: Context, agent: string, wanted: string[]): Decision {
  findAgent(state, agent);
  const unknown = wanted.filter((tool) => effectIn(state, tool) === undefined);
  if (unknown.length > 0)
    throw invalidField('tools', `The catalog does not have ${unknown.join(', ')}. Check the names`);
  const tools = unacknowledged(state, agent, [...new Set(wanted)]);
  if (tools.length > 0) yield { type: 'DestructiveToolsAcknowledged', data: { agent, tools } };
}
