// The rules, replayed by code that shares nothing with the decisions and folds that wrote the log.
import type { Entry, EventType } from '#libs/domain/kernel/event';
import { inheritsFrom } from './authors.js';
import { Fault, must } from './fault.js';
import { checkPeople, peopleRules } from './people.js';
import { checkReport, noteProduction } from './reported.js';
import { advance, checkAssigned, checkReported, runningAs, type Split, splitFrom, unitOf } from './rollouts.js';
import { checkTrialRun, requireTried, trialRules } from './trials.js';
import { latest, type OpenRun, type Revision, type Saved, type World } from './world.js';

type Content = Record<string, unknown>;
type Rules = { [Type in EventType]?: (world: World, event: Entry<Type>, content: Content) => void };

function newDraft(agent: string, saved: Saved): Revision {
  return { agent, versions: [saved], savedBy: [saved.by], state: 'draft', approved: false, wasLive: false };
}

function isCopy(one: Saved | undefined, other: Omit<Saved, 'by'>): boolean {
  return one?.hash === other.hash && one.config === other.config;
}

function openDraft(world: World, named: { agent: string; revision: number }): Revision {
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

const revisionRules: Rules = {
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

const rolloutRules: Rules = {
  RolloutStarted(world, event) {
    const { data } = event;
    const [agent, draft] = [world.agent(data.agent), openDraft(world, data)];
    const named = `Revision ${data.revision} of "${data.agent}"`;
    world.exactly(data);
    must(!agent.split, `"${data.agent}" had a rollout already.`);
    must(data.control === agent.active, `${named} is set against ${data.control}, but ${agent.active} was active.`);
    must((data.mode === 'live') === (agent.liveSince !== null), `"${data.agent}" was not in the mode ${data.mode}.`);
    const isExempt = agent.liveSince === null && agent.production !== null;
    must(isExempt || !world.lacksReview(draft), `${named} was rolled out without the review that was required.`);
    must(!world.erased.has(latest(draft).config), `${named} was rolled out though it was erased.`);
    requireTried(world, data);
    agent.split = splitFrom(event);
    Object.assign(draft, { state: 'candidate', wasLive: data.mode === 'live' });
    noteProduction(world, event);
  },
  RolloutAdvanced: (world, event) => advance(world.agent(event.data.agent).split, event),
  RolloutEnded(world, event) {
    const agent = world.agent(event.data.agent);
    runningAs(agent.split, event);
    agent.split = undefined;
    if (event.data.ending !== 'completed') world.revision(event.data).state = 'frozen';
    noteProduction(world, event);
  },
};

const agentRules: Rules = {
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

/** A case comes from a queue of the active revision, and is spared only if the candidate does not consume that. */
function isOwedAnArm(world: World, { agent, source }: OpenRun, { control, candidate }: Split): boolean {
  if (source !== 'case') return source !== 'test' && source !== 'internal';
  const queuesOf = (revision: number): string[] => latest(world.revision({ agent, revision })).queues;
  return queuesOf(control).every((queue) => queuesOf(candidate).includes(queue));
}

/** Every run passes through these, so their messages are put together only once one is needed. */
const runRules: Rules = {
  RunRequested(world, event, content) {
    const {
      data: { run, agent, source, test },
      position,
    } = event;
    must(world.agent(agent).active !== null, 'A run was requested of an agent with no active revision.');
    must(world.runIds.add(run), 'A run was requested for a second time.');
    must((source === 'test') === (test !== undefined), 'Only a test run is pinned when it is requested, and each is.');
    const tested = !checkTrialRun(world, event) && test && world.exactly({ agent, ...test });
    if (tested && test.writes !== 'simulated')
      must(!world.lacksReview(tested), 'A revision was tested with real writes without the review that was required.');
    world.openRuns.set(run, {
      agent,
      source,
      requestedAt: position,
      test,
      startedOn: null,
      unit: unitOf(event, content),
    });
  },
  RunStarted(world, { data }) {
    const run = world.openRuns.get(data.run);
    if (run?.startedOn !== null || run.agent !== data.agent || run.source !== data.source)
      throw new Fault(`Run ${data.run} started, but was not waiting as such a run.`);
    const { active, split } = world.agent(data.agent);
    const { test } = run;
    const isAssigned = 'rollout' in data;
    if (isAssigned) checkAssigned(world.assignments, split, data, run.unit);
    else if (split && isOwedAnArm(world, run, split)) throw new Fault(`Run ${data.run} is left out of the rollout.`);
    if (test) {
      const isKept = test.revision === data.revision && test.version === data.version && test.hash === data.hash;
      must(isKept, `Test run ${data.run} started on another version than it was pinned to.`);
    } else if (isAssigned || data.revision === active) world.exactly(data);
    else
      throw new Fault(
        `Run ${data.run} is pinned to revision ${data.revision} of "${data.agent}", but ${active} was active.`,
      );
    must(world.isArmed(run) || data.mode !== 'live', 'A run started live that had to stay in dry run.');
    run.startedOn = data.revision;
  },
  RunFinished(world, { data }) {
    const run = world.openRuns.get(data.run);
    if (run?.agent !== data.agent) throw new Fault(`Run ${data.run} ended, but was not open.`);
    must(
      data.revision === (run.startedOn ?? run.test?.revision ?? null),
      'A run ended on another revision than its own.',
    );
    world.openRuns.delete(data.run);
  },
  RunReported(world, event, content) {
    checkReport(world, event);
    checkReported(world.assignments, world.agent(event.data.agent).split, event, unitOf(event, content));
  },
};

const callRules: Rules = {
  CatalogChanged(world, { data: { connector, tools } }) {
    const reads = tools.filter(({ effect }) => effect === 'read').map(({ name }) => `${connector}.${name}`);
    world.reads.set(connector, reads);
  },
  ConnectorRemoved: (world, { data }) => void world.reads.delete(data.connector),
  ApprovalRequested(world, { data }) {
    (world.running(data.run).approvals ??= new Map()).set(data.approval, { hash: data.hash, granted: false });
  },
  ApprovalGranted(world, { data, actor }) {
    const run = world.running(data.run);
    world.requireApprover(actor, run.agent);
    const asked = run.approvals?.get(data.approval);
    if (!asked) throw new Fault(`Approval ${data.approval} was granted, but was not pending.`);
    asked.granted = true;
  },
  ApprovalDenied: (world, { data }) => void world.running(data.run).approvals?.delete(data.approval),
  ApprovalVoided: (world, { data }) => void world.running(data.run).approvals?.delete(data.approval),
  ToolCalled(world, { data: { run: id, agent, revision, tool, approval = '', hash, handling, effect } }) {
    const run = world.running(id);
    must(agent === run.agent && revision === run.startedOn, "A call names another agent or revision than its run's.");
    const asked = run.approvals?.get(approval);
    run.approvals?.delete(approval);
    if (handling !== 'real') return;
    const isApproved = asked?.granted === true && asked.hash === hash;
    must(
      approval === '' || isApproved,
      'A call was made under an approval that was not granted for it, or was used up.',
    );
    const mayWrite = run.test?.writes === 'supervised' ? isApproved : world.isArmed(run);
    must(mayWrite || (effect === 'read' && world.onlyReads(tool)), 'A run wrote for real that had to stay in dry run.');
  },
};

/** An event of any other known type cannot move a pointer, a pin, an approval or the mode. */
const RULES: Rules = {
  ...revisionRules,
  ...rolloutRules,
  ...agentRules,
  ...peopleRules,
  ...runRules,
  ...callRules,
  ...trialRules,
};

export function hasRule(type: EventType): boolean {
  return type in RULES;
}

export function applyRules(world: World, event: Entry, content: Content): void {
  world.isUpgraded ||= event.version > 1;
  (RULES[event.type] as ((world: World, event: Entry, content: Content) => void) | undefined)?.(world, event, content);
}
