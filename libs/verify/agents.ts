import { Fault, must } from './fault.js';
import { noteProduction } from './reported.js';
import { isCopy, openDraft } from './revisions.js';
import { latest, type Rules } from './world.js';

export const agentRules: Rules = {
  PolicyChanged(world, { data }) {
    world.requireReview = data.requireReview;
    world.requireSignedInReview = 'requireSignedInReview' in data && data.requireSignedInReview;
    world.requireTrial = 'requireTrial' in data && data.requireTrial;
  },
  MemberAdded: (world, { data }) => void world.members.set(data.member, data),
  MemberChanged: (world, { data }) => void world.members.set(data.member, data),
  MemberRemoved: (world, { data }) => void world.members.delete(data.member),
  AgentCreated(world, { data }) {
    must(!world.agents.has(data.agent), `The agent "${data.agent}" was created before.`);
    world.agents.set(data.agent, {
      revisions: [],
      active: null,
      liveSince: null,
      periods: [],
      production: null,
      homes: new Map(),
    });
  },
  AgentPromoted(world, event) {
    const { data, position } = event;
    const [agent, revision] = [world.agent(data.agent), world.revision(data)];
    must(
      agent.active === data.revision,
      `"${data.agent}" went live on revision ${data.revision}, which was not active.`,
    );
    for (const number of [data.revision, agent.split?.candidate ?? data.revision]) {
      const serving = world.revision({ agent: data.agent, revision: number });
      must(!world.lacksReview(serving), `"${data.agent}" went live without the review that was required.`);
      serving.wasLive = true;
    }
    agent.liveSince ??= position;
    noteProduction(world, event);
    world.moveHome(revision);
  },
  AgentReturnedToDryRun(world, event) {
    world.agent(event.data.agent).liveSince = null;
    noteProduction(world, event);
  },
  StagingCopyLinked(world, { data }) {
    const copy = world.agent(data.agent);
    must(copy.revisions.length === 0, `"${data.agent}" became a staging copy after it was created.`);
    const { active, production } = world.agent(data.production);
    must(
      production === null && active === data.base,
      `Revision ${data.base} of "${data.production}" was not in production.`,
    );
    copy.production = data.production;
    copy.image = world.activeOf(data.production);
  },
  StagingCopyDeployed(world, { data }) {
    const [copy, draft] = [world.agent(data.copy), openDraft(world, data)];
    const source = world.revision({ agent: data.copy, revision: data.copyRevision });
    must(copy.production === data.agent, `"${data.copy}" is not a staging copy of "${data.agent}".`);
    must(copy.active === data.copyRevision, `Revision ${data.copyRevision} of "${data.copy}" was not active.`);
    must(isCopy(latest(source), latest(draft)), "What is deployed is not the staging copy's revision.");
    Object.assign(draft, {
      approved: source.approved,
      approvedSignedIn: source.approvedSignedIn,
      savedBy: [...source.savedBy],
    });
    copy.image = draft;
  },
  ContentErased(world, { data, actor }) {
    for (const seal of data.seals) world.erased.add(seal);
    // A restore erases again what was erased since its backup, in use or not.
    if (actor === '@server') return;
    for (const [agent, { active, split }] of world.agents) {
      const isErased = (revision: number): boolean =>
        data.seals.includes(latest(world.revision({ agent, revision })).config);
      if (active !== null && isErased(active))
        throw new Fault(`The configuration of the active revision of "${agent}" was erased.`);
      if (split && isErased(split.candidate))
        throw new Fault(`The configuration of the candidate of "${agent}" was erased.`);
    }
  },
};
