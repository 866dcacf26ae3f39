import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { findVersion, type Revision } from '../revisions/state.js';
import { unacknowledged } from '../tools/acknowledgment.js';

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
