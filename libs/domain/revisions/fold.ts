import type { Switch } from '../revisions/state.js';
import type { Event } from '../kernel/event.js';
import { extended } from '../kernel/extended.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type Records, update } from '../kernel/state.js';
import type { revisionEvents } from './events.js';
import { edits, importedCommits, lineages, openDrafts, type Revision, revisions, versions } from './state.js';

function putOpenDraft(state: Records, draft: Revision): void {
  state.put(revisions, [draft.agent, draft.number], draft);
  state.put(openDrafts, [draft.agent, draft.hash, draft.number], draft.number);
}

export function closeDraft(state: Records, agent: string, number: number): void {
  state.delete(openDrafts, [agent, recorded(state, revisions, [agent, number]).hash, number]);
}

function makeActive(
  state: Records,
  { data, actor, time }: Event<'RevisionActivated' | 'RevisionRolledBack'>,
  how: Partial<Switch>,
  changes?: Partial<Revision>,
): void {
  const activation = { to: data.revision, by: actor, at: time, ...how };
  const live = data.mode === 'live' ? { wasLive: true as const } : {};
  update(state, revisions, [data.agent, data.revision], { state: 'active', activation, ...live, ...changes });
  if (data.previous !== null)
    update(state, revisions, [data.agent, data.previous], { state: 'inactive', left: activation });
}

export const revisionFold: Fold<keyof typeof revisionEvents> = {
  AgentCreated: (state, { data }) => state.put(lineages, [data.agent], { latest: 1 }),

  DraftForked(state, { data: { agent, revision, from, fromVersion, base, hash }, seals, actor, time }) {
    const source = recorded(state, versions, [agent, from, fromVersion]);
    const copy = {
      revision,
      version: 1,
      provenance: undefined,
      base,
      rebasedOn: undefined,
      savedBy: actor,
      savedAt: time,
      copyOf: [from, fromVersion] as [number, number],
    };
    state.put(versions, [agent, revision, 1], extended(source, copy));
    putOpenDraft(state, {
      agent,
      number: revision,
      state: 'draft',
      version: 1,
      hash,
      config: seals.config,
      note: seals.note,
      createdBy: actor,
      createdAt: time,
      forkedFrom: from,
      base,
      savedBy: [actor],
    });
    update(state, lineages, [agent], { latest: revision });
  },

  DraftEdited(state, { data: { agent, revision, baseVersion, hash }, seals, actor, time }) {
    state.put(edits, [agent, revision, actor], { config: seals.config, hash, baseVersion, editedAt: time });
  },

  DraftEditsDiscarded: (state, { data, actor }) => state.delete(edits, [data.agent, data.revision, actor]),

  DraftAbandoned(state, { data }) {
    closeDraft(state, data.agent, data.revision);
    update(state, revisions, [data.agent, data.revision], { abandoned: true });
  },

  RevisionSaved(state, { data: { agent, revision, version, hash, manifest, rebasedOn }, seals, actor, time }) {
    // Only an agent's first revision begins with a save and not with a fork.
    const before = state.get(revisions, [agent, revision]);
    const saved = {
      version,
      hash,
      base: rebasedOn ?? before?.base,
      config: seals.config,
      provenance: seals.provenance,
    };
    state.put(versions, [agent, revision, version], {
      agent,
      revision,
      ...saved,
      manifest,
      rebasedOn,
      savedBy: actor,
      savedAt: time,
    });
    state.delete(edits, [agent, revision, actor]);

    if (before) closeDraft(state, agent, revision);
    const draft = before ?? { agent, number: revision, state: 'draft', createdBy: actor, createdAt: time };
    const savedBy = [...new Set([...(before?.savedBy ?? []), actor])];
    putOpenDraft(state, extended(draft, { savedBy, approval: undefined, ...saved }));
  },

  RevisionApproved(state, { data, actor, time, signedIn }) {
    update(state, revisions, [data.agent, data.revision], { approval: { by: actor, at: time, signedIn } });
  },

  RevisionActivated(state, event) {
    const { data, seals, position } = event;
    closeDraft(state, data.agent, data.revision);
    const first = { note: seals.note, firstActivated: position, firstReplaced: data.previous ?? undefined };
    makeActive(state, event, { via: data.via, import: data.import }, first);
    if (data.via) update(state, lineages, [data.agent], { lastPushed: data.revision });
  },
  RevisionRolledBack(state, event) {
    const { data, time, clock = time } = event;
    const rollback = { from: data.previous, clock: Date.parse(clock), hasEvidence: data.evidence !== undefined };
    makeActive(state, event, { rollback });
  },
  CommitImported(state, { data: { agent, revision, commit, hash }, seals }) {
    state.put(importedCommits, [agent, commit], { agent, revision, provenance: seals.provenance });
    update(state, lineages, [agent], { lastImported: { revision, hash } });
  },

  AgentPromoted: (state, { data }) => update(state, revisions, [data.agent, data.revision], { wasLive: true }),
};
