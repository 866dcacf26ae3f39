import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { isIntact } from '../revisions/intact.js';
import { activeRevision, type Revision, revisions } from '../revisions/state.js';

/** For so long, a second rollback is more likely a colleague's, or a retry, than a wish to go further back. */
const RECENT_MILLISECONDS = 5 * 60_000;

export interface PastRollback {
  from: number;
  by: string;
  at: string;
}

export function knownGood(state: RecordReader, agent: string): Revision | undefined {
  for (let number = activeRevision(state, agent).firstReplaced; number !== undefined;) {
    const earlier = recorded(state, revisions, [agent, number]);
    if (earlier.leftBy === 'activation' && isIntact(state, earlier)) return earlier;
    number = earlier.firstReplaced;
  }
  return undefined;
}

export function lastKnownGood(state: RecordReader, agent: string): Revision {
  const good = knownGood(state, agent);
  if (good) return good;
  const active = activeRevision(state, agent);
  const rollback = rollbackTo(active);
  throw new Refusal(
    'nothing-to-roll-back-to',
    `${rollback ? `${describe(rollback, active)} ` : ''}No revision before the active one of "${agent}" is known to be good. Name the one that you want to go back to.`,
  );
}

export function requireNoRecentRollback(state: RecordReader, agent: string, now: number): void {
  const active = activeRevision(state, agent);
  const rollback = rollbackTo(active);
  const back = active.activation?.back;
  // Either way, since the clock may have been set back.
  if (!rollback || !back || Math.abs(now - back.clock) >= RECENT_MILLISECONDS) return;
  throw new Refusal(
    'just-rolled-back',
    `${describe(rollback, active)} To go further back, say that the rollback replaces revision ${active.number}, or name its target.`,
    { activeRevision: active.number, rolledBack: rollback },
  );
}

/** The step back that made this revision the active one, if one did. */
export function rollbackTo({ activation }: Revision): PastRollback | undefined {
  return activation?.back && { from: activation.back.from, by: activation.by, at: activation.at };
}

function describe({ from, by, at }: PastRollback, active: Revision): string {
  return `${by} rolled back from revision ${from} to ${active.number} at ${at}.`;
}
