import { z } from 'zod';
import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { agents, findAgent, modeOf } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, scanAll } from '../kernel/state.js';
import { difference } from '../revisions/difference.js';
import { fork, save } from '../revisions/drafts.js';
import { awaitsReview } from '../revisions/review.js';
import { requireSound } from '../revisions/save-checks.js';
import {
  activeRevision,
  findRevision,
  importedCommits,
  lineages,
  openDrafts,
  type Revision,
} from '../revisions/state.js';
import { policyOf } from '../workspace/state.js';
import { activate, createAgent, needsReview, promote, requireStillActive } from './activation.js';

export const FileResult = z
  .enum(['created', 'unchanged', 'left', 'drafted', 'draft-exists', 'activated'])
  .describe('"left": this is what was last pushed and activated, and production has left it since.');
export type FileResult = z.infer<typeof FileResult>;

export interface FileOutcome {
  result: FileResult;
  revision: number;
  /** An activation or a promotion was asked for, and waits for an approval. */
  awaitingReview?: true;
}

interface AgentFile {
  candidate: Candidate;
  /** For an activation. */
  note: Note;
  /** For a draft that it leaves. */
  draftNote?: Partial<Note>;
  provenance?: object;
}

export interface Push extends AgentFile {
  activate: boolean;
  live: boolean;
  replaces?: number;
}

export function* push(context: Context, agent: string, file: Push): Decision<FileOutcome> {
  const outcome = yield* pushRevision(context, agent, file);
  const revision = findRevision(context.state, agent, outcome.revision);
  if (!file.live || revision.state !== 'active' || modeOf(findAgent(context.state, agent)) === 'live') return outcome;
  if (awaitsReview(context.state, revision)) return { ...outcome, awaitingReview: true };
  yield* promote(context, agent);
  return outcome;
}

function* pushRevision(context: Context, agent: string, file: Push): Decision<FileOutcome> {
  const { state } = context;
  const { candidate, note, replaces } = file;
  const provenance = sealIfGiven(context, file.provenance);
  if (candidate.faults.length > 0) requireSound(state, candidate);
  if (!state.get(agents, [agent])) {
    yield* createAgent(context, agent, candidate, { note, via: 'push' }, provenance);
    return { result: 'created', revision: 1 };
  }

  const active = activeRevision(state, agent);
  if (candidate.hash === active.hash) return { result: 'unchanged', revision: active.number };
  const { lastPushed = active.number } = recorded(state, lineages, [agent]);
  const pushed = findRevision(state, agent, lastPushed);
  const overrides = file.activate && replaces !== undefined;
  // A pipeline that runs again must not undo a rollback.
  if (candidate.hash === pushed.hash && !overrides) return { result: 'left', revision: pushed.number };

  const drafted = yield* draftOf(context, agent, file, provenance);
  if (!file.activate) return drafted;
  requireStillActive(state, agent, replaces);
  if (needsReview(state, findRevision(state, agent, drafted.revision))) return { ...drafted, awaitingReview: true };
  if (pushed.number !== active.number && !overrides) throw productionMoved(pushed, active);
  yield* activate(context, agent, drafted.revision, { note, replaces: active.number, via: 'push' });
  return { result: 'activated', revision: drafted.revision };
}

export interface ImportedVersion extends AgentFile {
  /** The keyed hash of the commit's id. */
  commit: string;
  /** Shared by the versions of one import. */
  import: string;
  mayActivate: boolean;
}

export function* importVersion(context: Context, agent: string, file: ImportedVersion): Decision<FileOutcome> {
  const known = context.state.get(importedCommits, [agent, file.commit]);
  if (known) return { result: 'unchanged', revision: known.revision };
  const provenance = context.seal(file.provenance);
  const outcome = yield* importRevision(context, agent, file, provenance);
  yield {
    type: 'CommitImported',
    data: { agent, revision: outcome.revision, commit: file.commit, hash: file.candidate.hash },
    seals: { provenance },
  };
  return outcome;
}

function* importRevision(
  context: Context,
  agent: string,
  file: ImportedVersion,
  provenance: Seal,
): Decision<FileOutcome> {
  const { state } = context;
  const { candidate } = file;
  const activation = { note: file.note, via: 'import', import: file.import } as const;
  if (candidate.faults.length > 0) requireSound(state, candidate);
  if (!state.get(agents, [agent])) {
    yield* createAgent(context, agent, candidate, activation, provenance);
    return { result: 'created', revision: 1 };
  }

  const active = activeRevision(state, agent);
  const { lastImported } = recorded(state, lineages, [agent]);
  if (candidate.hash === lastImported?.hash) return { result: 'unchanged', revision: lastImported.revision };
  if (candidate.hash === active.hash) return { result: 'unchanged', revision: active.number };

  const drafted = yield* draftOf(context, agent, file, provenance);
  const followsGit = active.activation?.via === 'import' && modeOf(findAgent(state, agent)) === 'dry-run';
  if (!followsGit || !file.mayActivate) return drafted;
  if (policyOf(state).requireReview) return { ...drafted, awaitingReview: true };
  yield* activate(context, agent, drafted.revision, { ...activation, replaces: active.number });
  return { result: 'activated', revision: drafted.revision };
}

function* draftOf(
  context: Context,
  agent: string,
  { candidate, draftNote }: AgentFile,
  provenance: Seal | undefined,
): Decision<FileOutcome> {
  const { state } = context;
  const equal = [
    ...scanAll(state, openDrafts, [agent, candidate.hash], (number) => [agent, candidate.hash, number]),
  ].find((number) => !isErased(state, findRevision(state, agent, number).config));
  if (equal !== undefined) return { result: 'draft-exists', revision: equal };
  const revision = yield* fork(context, agent, { note: draftNote });
  yield* save(context, agent, revision, { candidate, baseVersion: 1, provenance });
  return { result: 'drafted', revision };
}

function productionMoved(pushed: Revision, active: Revision): Refusal {
  return new Refusal(
    'production-moved',
    `The last push or import activated revision ${pushed.number} of "${pushed.agent}", and ${active.activation?.by} has made revision ${active.number} active since. This push would undo that. If you mean to, say that it replaces revision ${active.number}.`,
    { activeRevision: active.number, ...difference(pushed, active) },
  );
}
