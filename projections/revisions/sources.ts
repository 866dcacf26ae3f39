import type { Fold } from '#libs/domain/kernel/fold';
import { recorded, type RecordReader, table } from '#libs/domain/kernel/state';
import { lineages, revisions, versions } from '#libs/domain/revisions/state';

export type VersionKey = [agent: string, revision: number, version: number];
export type TextSource = { version: VersionKey } | { proposal: string; round: number };

/** Where a save took its text from, if its saver did not write it. */
export const textSources = table<VersionKey, TextSource>('text_sources');
export const firstSaves = table<[agent: string, hash: string], VersionKey>('first_saves');

function latestOf(state: RecordReader, agent: string, revision: number): VersionKey {
  return [agent, revision, recorded(state, revisions, [agent, revision]).version];
}

/** It runs before the fold of revisions. */
export const textSourceFold: Fold = {
  RevisionSaved(state, { data: { agent, revision, version, hash, rebasedOn }, seals }) {
    const restored = state.get(firstSaves, [agent, hash]);
    if (!restored) state.put(firstSaves, [agent, hash], [agent, revision, version]);
    // What comes from git belongs to its commit, even if that is a revert.
    else if (!seals.provenance) state.put(textSources, [agent, revision, version], { version: restored });
    if (rebasedOn) state.put(textSources, [agent, revision, version], { version: latestOf(state, agent, rebasedOn) });
  },
  StagingCopyLinked: (state, { data: { agent, production, base } }) =>
    state.put(textSources, [agent, 1, 1], { version: latestOf(state, production, base) }),
  StagingCopyDeployed: (state, { data: { agent, revision, copy, copyRevision } }) =>
    state.put(textSources, latestOf(state, agent, revision), { version: latestOf(state, copy, copyRevision) }),
  ProposalStaged: (state, { data: { agent, revision, proposal, round } }) =>
    state.put(textSources, latestOf(state, agent, revision), { proposal, round }),
  // A commit that is left as a draft is forked from the active revision, and not from the commit before it.
  CommitImported(state, { data: { agent, revision }, seals }) {
    const previous = recorded(state, lineages, [agent]).lastImported?.revision;
    if (previous === undefined || previous === recorded(state, revisions, [agent, revision]).forkedFrom) return;
    const saved = latestOf(state, agent, revision);
    if (recorded(state, versions, saved).provenance !== seals.provenance) return;
    state.put(textSources, saved, { version: latestOf(state, agent, previous) });
  },
};
