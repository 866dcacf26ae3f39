import { z } from 'zod';
import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { agents, findAgent, modeOf } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, scanAll } from '../kernel/state.js';
import { fork, save } from '../revisions/drafts.js';
import { awaitsReview } from '../revisions/review.js';
import { requireSound } from '../revisions/save-checks.js';
import { activeRevision, findRevision, importedCommits, lineages, openDrafts } from '../revisions/state.js';
import { whyUntried } from '../trials/gate.js';
import { requiresReview } from '../workspace/state.js';
import { createAgent, needsReview, requireStillActive } from './activation.js';
import { candidateOf, endRollout, type WantedRollout } from './candidacy.js';
import type { WantedGuard } from './guards.js';
import { knownGood } from './known-good.js';
import { release } from './release.js';

export const FileResult = z
  .enum(['created', 'unchanged', 'left', 'drafted', 'draft-exists', 'activated', 'rolling-out'])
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
  /** Left out where there is no revision to go back to, so that one command line serves new agents too. */
  guard?: WantedGuard;
}

export interface Push extends AgentFile {
  activate: boolean;
  live: boolean;
  replaces?: number;
  /** Left out for a new agent, which has no control. */
  rollout?: WantedRollout;
}

export function* push(context: Context, agent: string, file: Push): Decision<FileOutcome> {
  const { state } = context;
  const { candidate, note, replaces, guard, rollout } = file;
  const provenance = sealIfGiven(context, file.provenance);
  if (candidate.faults.length > 0) requireSound(state, candidate);
  if (!state.get(agents, [agent])) {
    yield* createAgent(context, agent, candidate, { note, via: 'push' }, provenance);
    return yield* promoteIfAsked(context, agent, file, { result: 'created', revision: 1 });
  }

  const active = activeRevision(state, agent);
  const { lastPushed = active.number } = recorded(state, lineages, [agent]);
  const rolling = candidateOf(state, agent);
  if (candidate.hash === active.hash) {
    if (file.activate && rolling?.number === lastPushed && rolling.hash !== active.hash)
      yield* endRollout(context, agent, 'stopped', { reason: 'The pushed file went back to the active revision.' });
    return yield* promoteIfAsked(context, agent, file, { result: 'unchanged', revision: active.number });
  }
  // A pipeline that runs again must not cut a rollout short.
  if (candidate.hash === rolling?.hash) return { result: 'rolling-out', revision: rolling.number };
  // A pipeline that runs again must not undo a rollback.
  if (candidate.hash === findRevision(state, agent, lastPushed).hash && !(file.activate && replaces !== undefined))
    return { result: 'left', revision: lastPushed };

  const drafted = yield* draftOf(context, agent, file, provenance);
  if (!file.activate) return drafted;
  requireStillActive(state, agent, file);
  const draft = findRevision(state, agent, drafted.revision);
  if (needsReview(state, draft)) return { ...drafted, awaitingReview: true };
  // In dry run, a staging copy takes a draft that may not go live yet.
  const live = file.live && !awaitsReview(state, draft);
  yield* release(context, agent, draft.number, { note, via: 'push', base: lastPushed, replaces, live, guard, rollout });
  if (rollout) return { result: 'rolling-out', revision: draft.number };
  return { result: 'activated', revision: draft.number, ...(file.live && !live && { awaitingReview: true }) };
}

/** For a file that is the active revision already. */
function* promoteIfAsked(context: Context, agent: string, file: Push, outcome: FileOutcome): Decision<FileOutcome> {
  const { state } = context;
  if (!file.live || modeOf(findAgent(state, agent)) === 'live') return outcome;
  if (awaitsReview(state, activeRevision(state, agent))) return { ...outcome, awaitingReview: true };
  const guard = knownGood(state, agent) && file.guard;
  yield* release(context, agent, outcome.revision, { note: file.note, live: true, guard });
  return outcome;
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
  if (requiresReview(state)) return { ...drafted, awaitingReview: true };
  if (whyUntried(state, { agent, hash: candidate.hash })) return drafted;
  // A rollback passes over the versions that one import went through, so it needs a revision from before that import.
  const hasWayBack = active.activation?.import !== file.import || knownGood(state, agent) !== undefined;
  yield* release(context, agent, drafted.revision, {
    ...activation,
    base: active.number,
    guard: hasWayBack && file.guard,
  });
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
