import { findAgent } from '../agents/state.js';
import { files } from '../files/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { isErased, lastErasureIn } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import { Seal } from '../kernel/sealed.js';
import type { RecordReader } from '../kernel/state.js';
import { activeRevision, findVersion, type Revision, type Version } from './state.js';

/** What a run of this version reads: its configuration and the chunks of its files. */
export function piecesOf(state: RecordReader, { config, manifest }: Version): Seal[] {
  return [config, ...manifest.files.flatMap((id) => state.get(files, [id])?.chunks ?? [])];
}

/** By default in its latest version. */
export function isIntact(state: RecordReader, revision: Revision, version?: number): boolean {
  if (lastErasureIn(state) === 0) return true;
  return !piecesOf(state, findVersion(state, revision, version)).some((seal) => isErased(state, seal));
}

/** `action` completes "so it cannot …". */
export function requireIntact(state: RecordReader, revision: Revision, action: string, version?: number): void {
  if (isIntact(state, revision, version)) return;
  const { number } = revision;
  throw new Refusal(
    'content-erased',
    isErased(state, findVersion(state, revision, version).config)
      ? `The configuration of revision ${number} was erased, so it cannot ${action}. Save a whole configuration in a draft.`
      : `A file of revision ${number} was erased, so it cannot ${action}. Upload the file again, or save a draft without it.`,
  );
}

export function* resume({ state }: Context, agent: string): Decision {
  if (!findAgent(state, agent).paused) return;
  // A restore can leave an erased revision active.
  requireIntact(state, activeRevision(state, agent), 'run');
  yield { type: 'AgentResumed', data: { agent } };
}
