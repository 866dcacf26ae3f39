import { agents, findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader, update } from '../kernel/state.js';
import { findVersion, type Revision } from '../revisions/state.js';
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
    throw new Refusal('invalid', `tools: The catalog does not have ${unknown.join(', ')}. Check the names.`);
  const tools = unacknowledged(state, agent, [...new Set(wanted)]);
  if (tools.length > 0) yield { type: 'DestructiveToolsAcknowledged', data: { agent, tools } };
}

/** The destructive tools that would go live with this revision, beyond those of the one that is live already. */
export function awaitingAcknowledgment(state: RecordReader, revision: Revision, live?: Revision): string[] {
  const toolsOf = (each: Revision): string[] => findVersion(state, each).manifest.tools;
  return unacknowledged(state, revision.agent, toolsOf(revision)).filter(
    (tool) => !live || !toolsOf(live).includes(tool),
  );
}

export function requireAcknowledged(state: RecordReader, revision: Revision, live?: Revision): void {
  const tools = awaitingAcknowledgment(state, revision, live);
  if (tools.length === 0) return;
  throw new Refusal(
    'acknowledgment-required',
    `"${revision.agent}" would be live with destructive tools that nobody has acknowledged for it: ${tools.join(', ')}. Acknowledge them first.`,
    { tools },
  );
}
