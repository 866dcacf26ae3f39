import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type Records, update } from '../kernel/state.js';
import type { revisionEvents } from './events.js';
import { edits, importedCommits, lineages, openDrafts, type Revision, revisions, versions } from './state.js';

function putOpenDraft(state: Records, draft: Revision): void {
  state.put(revisions, [draft.agent, draft.number], draft);
  state.put(openDrafts, [draft.agent, draft.hash, draft.number], draft.number);
}

function closeDraft(state: Records, agent: string, number: number): void {
  state.delete(openDrafts, [agent, recorded(state, revisions, [agent, number]).hash, number]);
}

function makeActive(
  state: Records,
  { data }: Event<'RevisionActivated' | 'RevisionRolledBack'>,
  changes: Partial<Revision>,
): void {
  const live = data.mode === 'live' ? { wasLive: true as const } : {};
  update(state, revisions, [data.agent, data.revision], { state: 'active', ...live, ...changes });
}

export const revisionFold: Fold<keyof typeof revisionEvents> = {
  AgentCreated: (state, { data }) => state.put(lineages, [data.agent], { latest: 1 }),

  DraftForked(state, { data: { agent, revision, from, fromVersion, base, hash }, seals, actor, time }) {
    const source = recorded(state, versions, [agent, from, fromVersion]);
    const copy = { revision, version: 1, provenance: undefined, savedBy: actor, savedAt: time };
    state.put(versions, [agent, revision, 1], { ...source, ...copy, copyOf: [from, fromVersion] });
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

  RevisionSaved(state, { data: { agent, revision, version, hash, manifest }, seals, actor, time }) {
    const saved = { version, hash, config: seals.config, provenance: seals.provenance };
    state.put(versions, [agent, revision, version], {
      agent,
      revision,
      ...saved,
      manifest,
      savedBy: actor,
      savedAt: time,
    });
    state.delete(edits, [agent, revision, actor]);

    // Only an agent's first revision begins with a save and not with a fork.
    const before = state.get(revisions, [agent, revision]);
    if (before) closeDraft(state, agent, revision);
    const draft = before ?? { agent, number: revision, state: 'draft', createdBy: actor, createdAt: time };
    const savedBy = [...new Set([...(before?.savedBy ?? []), actor])];
    putOpenDraft(state, { ...draft, ...saved, savedBy, approval: undefined });
  },

  RevisionApproved(state, { data, actor, time }) {
    update(state, revisions, [data.agent, data.revision], { approval: { by: actor, at: time } });
  },

  RevisionActivated(state, event) {
    const { data, seals, actor, time, position } = event;
    closeDraft(state, data.agent, data.revision);
    const activation = { by: actor, at: time, via: data.via, import: data.import };
    makeActive(state, event, {
      activation,
      note: seals.note,
      firstActivated: position,
      firstReplaced: data.previous ?? undefined,
    });
    if (data.via === 'push' || data.via === 'import')
      update(state, lineages, [data.agent], { lastPushed: data.revision });
    if (data.previous === null) return;

    const previous = recorded(state, revisions, [data.agent, data.previous]);
    const passedThrough = data.import !== undefined && previous.activation?.import === data.import;
    update(state, revisions, [data.agent, data.previous], {
      state: 'inactive',
      leftBy: passedThrough ? 'import' : 'activation',
    });
  },

  RevisionRolledBack(state, event) {
    const { agent, revision, previous, evidence } = event.data;
    const firstActivated = (number: number): number => recorded(state, revisions, [agent, number]).firstActivated ?? 0;
    // A guard's evidence speaks against the revision that is left, whichever came first.
    const isStepBack = evidence !== undefined || firstActivated(revision) < firstActivated(previous);
    const back = isStepBack ? { from: previous, clock: Date.parse(event.clock ?? event.time) } : undefined;
    makeActive(state, event, { activation: { by: event.actor, at: event.time, back } });
    update(state, revisions, [agent, previous], { state: 'inactive', leftBy: isStepBack ? 'rollback' : 'activation' });
  },

  CommitImported(state, { data: { agent, revision, commit, hash }, seals }) {
    state.put(importedCommits, [agent, commit], { agent, revision, provenance: seals.provenance });
    update(state, lineages, [agent], { lastImported: { revision, hash } });
  },

  AgentPromoted: (state, { data }) => update(state, revisions, [data.agent, data.revision], { wasLive: true }),
};
