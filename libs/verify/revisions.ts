import type { Entry } from '#libs/domain/kernel/event';
import { inheritsFrom } from './authors.js';
import { must } from './fault.js';
import { checkPeople } from './people.js';
import { noteProduction } from './reported.js';
import { requireTried } from './trials.js';
import { latest, type Revision, type Rules, type Saved, type World } from './world.js';

function newDraft(agent: string, saved: Saved): Revision {
  return { agent, versions: [saved], savedBy: [saved.by], state: 'draft', approved: false, wasLive: false };
}

export function isCopy(one: Saved | undefined, other: Omit<Saved, 'by'>): boolean {
  return one?.hash === other.hash && one.config === other.config;
}

export function openDraft(world: World, named: { agent: string; revision: number }): Revision {
  const draft = world.revision(named);
  must(draft.state === 'draft', `Revision ${named.revision} of "${named.agent}" is ${draft.state}, and no open draft.`);
  return draft;
}

function switchTo(world: World, event: Entry<'RevisionActivated' | 'RevisionRolledBack'>, isExempt: boolean): void {
  const { data } = event;
  const [agent, revision] = [world.agent(data.agent), world.exactly(data)];
  const named = `Revision ${data.revision} of "${data.agent}"`;
  must(data.previous === agent.active, `${named} replaces ${data.previous}, but ${agent.active} was active.`);
  must((data.mode === 'live') === (agent.liveSince !== null), `"${data.agent}" was not in the mode ${data.mode}.`);
  must(isExempt || !world.lacksReview(revision), `${named} became active without the review that was required.`);
  must(!world.erased.has(latest(revision).config), `${named} became active though it was erased.`);
  must(!agent.split, `${named} became active while a rollout was running.`);
  if (!revision.wasActive) requireTried(world, data);
  agent.active = data.revision;
  revision.wasActive = true;
  revision.state = 'frozen';
  revision.wasLive ||= data.mode === 'live';
  noteProduction(world, event);
}

export const revisionRules: Rules = {
  DraftForked(world, { data, seals, actor }) {
    const { revisions, active } = world.agent(data.agent);
    const source = world.revision({ agent: data.agent, revision: data.from });
    const saved = {
      hash: data.hash,
      config: seals.config,
      by: actor,
      base: data.base,
      queues: source.versions[data.fromVersion - 1]?.queues ?? [],
    };
    const kept = source.wasActive ? data.from : source.versions[data.fromVersion - 1]?.base;
    must(data.revision === revisions.length + 1, `The next revision is ${revisions.length + 1}, not ${data.revision}.`);
    must(isCopy(source.versions[data.fromVersion - 1], saved), 'The fork is not a copy of its source.');
    must(data.base === active || data.base === kept, `Revision ${active} was active at the fork, not ${data.base}.`);
    revisions.push({ ...newDraft(data.agent, saved), forkOf: { source, version: data.fromVersion } });
  },
  DraftEdited: (world, { data }) => void openDraft(world, data),
  DraftEditsDiscarded: (world, { data }) => void world.revision(data),
  CommitImported: (world, { data }) => void world.revision(data),
  DraftAbandoned: (world, { data }) => void (openDraft(world, data).state = 'abandoned'),
  RevisionSaved(world, { data, seals, actor }) {
    const { revisions, active } = world.agent(data.agent);
    const rebasedOn = 'rebasedOn' in data ? data.rebasedOn : undefined;
    const merged = rebasedOn === undefined ? undefined : world.activeOf(data.agent);
    must(!merged || rebasedOn === active, `Revision ${active} was active at the rebase, not ${rebasedOn}.`);
    const saved = { hash: data.hash, config: seals.config, by: actor, merged, queues: data.manifest.queues };
    if (revisions.length === 0 && data.revision === 1) revisions.push({ ...newDraft(data.agent, saved), versions: [] });
    const draft = openDraft(world, data);
    must(data.version === draft.versions.length + 1, `Version ${data.version} does not follow the last one saved.`);
    draft.versions = draft.versions.concat({ ...saved, base: rebasedOn ?? draft.versions.at(-1)?.base });
    if (!world.homesOf(data.agent).has(data.hash)) world.moveHome(draft);
    draft.approved = false;
    if (!draft.savedBy.includes(actor)) draft.savedBy.push(actor);
  },
  ProposalStaged(world, { data }) {
    const draft = openDraft(world, data);
    draft.savedBy = [...new Set([...draft.savedBy, ...data.authors])];
  },
  RevisionApproved(world, event) {
    const { data, actor } = event;
    const revision = world.exactly(data);
    must(
      !revision.savedBy.includes(actor),
      `${actor} approved revision ${data.revision}, and had saved a version of it.`,
    );
    must(
      !inheritsFrom(world, revision, actor),
      `${actor} approved revision ${data.revision}, which comes from text that they saved and nobody had approved.`,
    );
    world.requireApprover(actor, data.agent);
    checkPeople(world, revision, event);
    revision.approved = true;
    revision.approvedSignedIn = event.signedIn;
    world.moveHome(revision);
  },
  RevisionActivated(world, event) {
    const { active, production, image, liveSince } = world.agent(event.data.agent);
    const named = world.revision(event.data);
    const draft = named.state === 'candidate' ? named : openDraft(world, event.data);
    if (active === null && image)
      must(isCopy(latest(draft), latest(image)), "The staging copy does not begin as a copy of production's revision.");
    switchTo(world, event, liveSince === null && (active === null || production !== null));
    if (event.data.mode === 'live') world.moveHome(draft);
  },
  RevisionRolledBack(world, event) {
    const { data } = event;
    const target = world.revision(data);
    must(
      target.state === 'frozen' && data.revision !== data.previous,
      `Revision ${data.revision} is not an inactive one.`,
    );
    switchTo(world, event, data.mode !== 'live' || target.wasLive);
  },
};
