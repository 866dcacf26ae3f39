import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { findVersion, type Revision } from '../revisions/state.js';
import { unacknowledged } from '../tools/acknowledgment.js';

/** The destructive tools that would go live with these, beyond those of the revision that is live already. */
export function unacknowledgedBeyond(state: RecordReader, agent: string, tools: string[], live?: Revision): string[] {
  const already = live ? findVersion(state, live).manifest.tools : [];
  return unacknowledged(state, agent, tools).filter((tool) => !already.includes(tool));
}

export function awaitingAcknowledgment(state: RecordReader, revision: Revision, live?: Revision): string[] {
  return unacknowledgedBeyond(state, revision.agent, findVersion(state, revision).manifest.tools, live);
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
