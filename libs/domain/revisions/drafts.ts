import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { requireSound } from './save-checks.js';
import { edits, findRevision, findVersion, lineages, type Revision } from './state.js';

export interface Fork {
  from?: number;
  fromVersion?: number;
  note?: Partial<Note>;
}

/** Returns the draft's number. */
export function* fork(context: Context, agent: string, { from, fromVersion, note }: Fork = {}): Decision<number> {
  const { state } = context;
  const base = findAgent(state, agent).activeRevision;
  const source = findVersion(state, findRevision(state, agent, from ?? base), fromVersion);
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
}

export function* save(
  context: Context,
  agent: string,
  number: number,
  { candidate, baseVersion, provenance }: Save,
): Decision {
  const draft = openDraft(context.state, agent, number);
  const alreadySaved =
    candidate.faults.length === 0 && candidate.hash === draft.hash && !isErased(context.state, draft.config);
  if (alreadySaved) return yield* discardEdits(context, agent, number);
  if (baseVersion !== draft.version) throw staleSave(context.state, draft);
  yield* appendVersion(context, { agent, revision: number, version: draft.version + 1 }, candidate, provenance);
}

export function* appendVersion(
  { state, seal }: Context,
  place: { agent: string; revision: number; version: number },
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
}

export function* edit({ state, actor, seal }: Context, agent: string, revision: number, wanted: Edit): Decision {
  const draft = openDraft(state, agent, revision);
  const current = state.get(edits, [agent, revision, actor]);
  const baseVersion = findVersion(state, draft, wanted.baseVersion ?? current?.baseVersion).version;
  if (current?.hash === wanted.hash && current.baseVersion === baseVersion && !isErased(state, current.config)) return;
  yield {
    type: 'DraftEdited',
    data: { agent, revision, baseVersion, hash: wanted.hash },
    seals: { config: seal(wanted.config) },
  };
}

export function* discardEdits({ state, actor }: Context, agent: string, revision: number): Decision {
  findRevision(state, agent, revision);
  if (state.get(edits, [agent, revision, actor])) yield { type: 'DraftEditsDiscarded', data: { agent, revision } };
}

export function* abandon({ state }: Context, agent: string, revision: number): Decision {
  if (findRevision(state, agent, revision).abandoned) return;
  openDraft(state, agent, revision);
  yield { type: 'DraftAbandoned', data: { agent, revision } };
}

export function openDraft(state: RecordReader, agent: string, number: number): Revision {
  const revision = findRevision(state, agent, number);
  if (revision.state !== 'draft') {
    throw new Refusal(
      'revision-frozen',
      `Revision ${number} has been active, so it is frozen. Fork a draft from it, or send \`activate: true\` to fork, save and activate at once.`,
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
    `This save does not build on the latest version of draft ${draft.number}, which is version ${draft.version}, saved by ${savedBy} at ${savedAt}. Read it again, bring in your change, and save on top of it.`,
    { version: draft.version },
  );
}
