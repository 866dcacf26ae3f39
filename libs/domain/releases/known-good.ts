import { findAgent } from '../agents/state.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { isIntact } from '../revisions/intact.js';
import { activeRevision, type Revision, revisions, type Switch } from '../revisions/state.js';

/** For so long, a second rollback is more likely a colleague's, or a retry, than a wish to go further back. */
const RECENT_MILLISECONDS = 5 * 60_000;

export interface PastRollback {
  from: number;
  by: string;
  at: string;
}

/** A return to a revision that was first active later is a step forward, unless a guard's evidence made it. */
function isStepBack(state: RecordReader, agent: string, { to, rollback }: Switch): boolean {
  if (!rollback) return false;
  const firstActivated = (number: number): number => recorded(state, revisions, [agent, number]).firstActivated ?? 0;
  return rollback.hasEvidence || firstActivated(to) < firstActivated(rollback.from);
}

/** How a revision last stopped being active. It is "import" where one import only passed through it. */
export function leftBy(
  state: RecordReader,
  { agent, activation, left }: Revision,
): 'activation' | 'rollback' | 'import' | undefined {
  if (!left) return undefined;
  if (isStepBack(state, agent, left)) return 'rollback';
  return left.import !== undefined && left.import === activation?.import ? 'import' : 'activation';
}

export function knownGood(state: RecordReader, agent: string): Revision | undefined {
  for (let number = activeRevision(state, agent).firstReplaced; number !== undefined;) {
    const earlier = recorded(state, revisions, [agent, number]);
    if (leftBy(state, earlier) === 'activation' && isIntact(state, earlier)) return earlier;
    number = earlier.firstReplaced;
  }
  return undefined;
}

export function lastKnownGood(state: RecordReader, agent: string): Revision {
  const good = knownGood(state, agent);
  if (good) return good;
  const active = activeRevision(state, agent);
  const rollback = rollbackTo(state, active);
  throw new Refusal(
    'nothing-to-roll-back-to',
    `${rollback ? `${describe(rollback, active)} ` : ''}No revision before the active one of "${agent}" is known to be good. Name the one that you want to go back to.`,
  );
}

export function requireNoRecentRollback(state: RecordReader, agent: string, now: number): void {
  const active = activeRevision(state, agent);
  const rollback = rollbackTo(state, active);
  const back = active.activation?.rollback;
  // Either way, since the clock may have been set back.
  if (!rollback || !back || Math.abs(now - back.clock) >= RECENT_MILLISECONDS) return;
  throw new Refusal(
    'just-rolled-back',
    `${describe(rollback, active)} To go further back, say that the rollback replaces revision ${active.number}, or name its target.`,
    { activeRevision: active.number, rolledBack: rollback },
  );
}

/** Whoever rolls back just after a rollout was stopped most likely means its candidate, which has gone. */
export function requireNoRecentStop(state: RecordReader, agent: string, now: number): void {
  const { lastStop, activeRevision: active } = findAgent(state, agent);
  if (!lastStop || Math.abs(now - lastStop.clock) >= RECENT_MILLISECONDS) return;
  const { from, by, at } = lastStop;
  throw new Refusal(
    'just-rolled-back',
    `${by} stopped the rollout of revision ${from} at ${at}. To withdraw the active revision ${active} too, name the revision to go back to.`,
    { activeRevision: active, rolledBack: { from, by, at } },
  );
}

/** The step back that made this revision the active one, if one did. */
export function rollbackTo(state: RecordReader, { agent, activation }: Revision): PastRollback | undefined {
  if (!activation?.rollback || !isStepBack(state, agent, activation)) return undefined;
  return { from: activation.rollback.from, by: activation.by, at: activation.at };
}

function describe({ from, by, at }: PastRollback, active: Revision): string {
  return `${by} rolled back from revision ${from} to ${active.number} at ${at}.`;
}
