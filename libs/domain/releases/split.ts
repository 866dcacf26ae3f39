// What the slices below need to know of a rollout: how an agent's runs are split, and what became of the candidate.
import { agents } from '../agents/state.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, update } from '../kernel/state.js';
import { closeDraft } from '../revisions/fold.js';
import { lineages, revisions } from '../revisions/state.js';

/** It runs after the folds of agents and revisions. */
export const splitFold: Fold = {
  RolloutStarted(state, { data, seals, position }) {
    const { agent, rollout, revision: candidate, salt, via } = data;
    const phases = [{ position, percent: data.phases[0]!.percent }];
    update(state, agents, [agent], { split: { rollout, salt, candidate, phases } });
    closeDraft(state, agent, candidate);
    update(state, revisions, [agent, candidate], {
      state: 'candidate',
      rollout: data.rollout,
      note: seals.note,
      firstActivated: position,
      firstReplaced: data.control,
      wasLive: data.mode === 'live' || undefined,
    });
    if (via) update(state, lineages, [agent], { lastPushed: candidate });
  },
  RolloutAdvanced(state, { data: { agent, percent }, position }) {
    const split = recorded(state, agents, [agent]).split!;
    update(state, agents, [agent], { split: { ...split, phases: [...split.phases, { position, percent }] } });
  },
  RolloutEnded(state, { data: { agent, revision, ending }, actor: by, time: at, clock = at, position }) {
    const { activeRevision: to, split } = recorded(state, agents, [agent]);
    const lastRollout = { candidate: revision, from: split!.phases[0]!.position, until: position };
    update(state, agents, [agent], { split: undefined, lastRollout });
    if (ending === 'completed') return;
    const rollback = ending === 'stopped' ? { from: revision, clock: Date.parse(clock), hasEvidence: true } : undefined;
    if (rollback) update(state, agents, [agent], { lastStop: { from: revision, by, at, clock: rollback.clock } });
    update(state, revisions, [agent, revision], { state: 'inactive', left: { to, by, at, rollback } });
  },
  AgentPromoted(state, { data: { agent } }) {
    const { split } = recorded(state, agents, [agent]);
    if (split) update(state, revisions, [agent, split.candidate], { wasLive: true });
  },
};
