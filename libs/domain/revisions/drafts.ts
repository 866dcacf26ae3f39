import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { requireSound } from './save-checks.js';
import { edits, findRevision, findVersion, lineages, type Revision, tagOf } from './state.js';

export interface Fork {
  from?: number;
  fromVersion?: number;
  /** It builds on what its source does, so it is outdated if production has moved on from that. */
  keepBase?: boolean;
  note?: Partial<Note>;
}

/** Returns the draft's number. */
export function* fork(
  context: Context,
  agent: string,
  { from, fromVersion, keepBase, note }: Fork = {},
): Decision<number> {
  const { state } = context;
  const active = findAgent(state, agent).activeRevision;
  const original = findRevision(state, agent, from ?? active);
  const source = findVersion(state, original, fromVersion);
  const base = !keepBase ? active : original.activation ? original.number : (source.base ?? active);
  const revision = recorded(state, lineages, [agent]).latest + 1;
  yield {
    type: 'DraftForked',
    data: { agent, revision, from: source.revision, fromVersion: source.version, base, hash: source.hash },
    seals: { config: source.config, note: sealIfGiven(context, note) },
  };
  return revision;
}

export interface Save {
  candidate: Candidate;
  baseVersion: number;
  provenance?: Seal;
  /** The tag of the edits that it clears. */
  ifEdits?: string;
}

export function* save(
  context: Context,
  agent: string,
  number: number,
  { candidate, baseVersion, provenance, ifEdits }: Save,
): Decision {
  const draft = openDraft(context.state, agent, number);
  const alreadySaved =
    candidate.faults.length === 0 && candidate.hash === draft.hash && !isErased(context.state, draft.config);
  if (alreadySaved) return yield* discardEdits(context, agent, number, ifEdits);
  if (baseVersion !== draft.version) throw staleSave(context.state, draft);
  requireEditsSeen(context, agent, number, ifEdits);
  yield* appendVersion(context, { agent, revision: number, version: draft.version + 1 }, candidate, provenance);
}

export function* appendVersion(
  { state, seal }: Context,
  place: { agent: string; revision: number; version: number; rebasedOn?: number },
  candidate: Candidate,
  provenance?: Seal,
): Decision {
  requireSound(state, candidate);
  const { hash, manifest, config } = candidate;
  yield { type: 'RevisionSaved', data: { ...place, hash, manifest }, seals: { config: seal(config), provenance } };
}

export interface Edit {
  config: object;
  hash: string;
  baseVersion?: number;
  /** The tag of the edits that these replace. */
  ifEdits?: string;
}

export function* edit(context: Context, agent: string, revision: number, wanted: Edit): Decision {
  const { state, actor, seal } = context;
  const draft = openDraft(state, agent, revision);
  const current = state.get(edits, [agent, revision, actor]);
  const baseVersion = findVersion(state, draft, wanted.baseVersion ?? current?.baseVersion).version;
  if (current?.hash === wanted.hash && current.baseVersion === baseVersion && !isErased(state, current.config)) return;
  requireEditsSeen(context, agent, revision, wanted.ifEdits);
  yield {
    type: 'DraftEdited',
    data: { agent, revision, baseVersion, hash: wanted.hash },
    seals: { config: seal(wanted.config) },
  };
}

export function* discardEdits(context: Context, agent: string, revision: number, ifEdits?: string): Decision {
  findRevision(context.state, agent, revision);
  if (!context.state.get(edits, [agent, revision, context.actor])) return;
  requireEditsSeen(context, agent, revision, ifEdits);
  yield { type: 'DraftEditsDiscarded', data: { agent, revision } };
}

/** One member may have a draft open in two places. Neither replaces or clears edits that it has not seen. */
export function requireEditsSeen({ state, actor }: Context, agent: string, revision: number, seen?: string): void {
  const tag = tagOf(state.get(edits, [agent, revision, actor]));
  if (seen === undefined || seen === tag) return;
  throw new Refusal(
    'stale-version',
    `Your edits of draft ${revision} have changed since you read them, as from another window. Read them again, and merge this change with them.`,
    { tag },
  );
}

export function* abandon({ state }: Context, agent: string, revision: number): Decision {
  if (findRevision(state, agent, revision).abandoned) return;
  openDraft(state, agent, revision);
  yield { type: 'DraftAbandoned', data: { agent, revision } };
}

export function openDraft(state: RecordReader, agent: string, number: number): Revision {
  const revision = findRevision(state, agent, number);
  if (revision.state === 'candidate') {
    throw new Refusal(
      'revision-frozen',
      `Revision ${number} is being rolled out, so it is frozen. Stop the rollout to give it up, or fork a draft from it.`,
    );
  }
  if (revision.state !== 'draft') {
    throw new Refusal(
      'revision-frozen',
      `Revision ${number} has been in production, so it is frozen. Fork a draft from it, or send \`activate: true\` to fork, save and activate at once.`,
    );
  }
  if (revision.abandoned)
    throw new Refusal('draft-abandoned', `Draft ${number} was abandoned. Fork a new draft from it to go on.`);
  return revision;
}

function staleSave(state: RecordReader, draft: Revision): Refusal {
  const { savedBy, savedAt } = findVersion(state, draft);
  return new Refusal(
    'stale-version',
    `This save does not build on the latest version of draft ${draft.number}, which is version ${draft.version}, saved by ${savedBy} at ${savedAt}. Rebase it to save both changes: POST ${rebasePath(draft)} merges your edits, or a \`config\` with its \`baseVersion\`. Or read it again, and save on top of it.`,
    { version: draft.version, rebase: { agent: draft.agent, revision: draft.number } },
  );
}

export function rebasePath({ agent, number }: Revision): string {
  return `/agents/${agent}/revisions/${number}/rebase`;
}
