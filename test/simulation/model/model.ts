/** The rules, restated as plainly as can be. It shares no code with the server, so that one can check the other. */

/** Every text that a history sends holds this, so that a search finds any that has leaked. */
export const TEXT_MARK = 'sealed text';

export const QUEUES = ['inbox', 'disputes'];

/** Few, so that histories often save, push and import a configuration again. */
export const CONFIGS = [
  { instructions: `Pay invoices: ${TEXT_MARK}`, queues: QUEUES },
  { instructions: `Pay invoices: ${TEXT_MARK}`, queues: QUEUES, tools: [] },
  { instructions: `Check, then pay.\n${TEXT_MARK}\0`, tools: ['Read'], queues: [QUEUES[0]] },
  { instructions: `Refund: ${TEXT_MARK}`, title: TEXT_MARK, model: 'local:small', queues: [QUEUES[0]] },
  { instructions: `返金 ${TEXT_MARK}`, extra: { approval: true, [TEXT_MARK]: 1 } },
  { instructions: `Wait: ${TEXT_MARK}`, limits: { steps: 500 }, description: TEXT_MARK },
];
export type Config = (typeof CONFIGS)[number];

type Origin = { source: Revision; version: number };

export class Revision {
  versions: Config[];
  /** One for each version. */
  savers: string[];
  edits = new Map<string, { config: Config; baseVersion: number }>();
  approver: string | null = null;
  abandoned = false;
  wasLive = false;
  /** What it was forked from. */
  origin?: Origin;

  constructor(
    readonly number: number,
    /** What was active at its fork. */
    readonly base: number | undefined,
    config: Config,
    member: string,
    /** Its agent's: where each configuration was first saved, or else last approved or put live. */
    readonly homes = new Map<Config, Origin>(),
  ) {
    this.versions = [config];
    this.savers = [member];
    if (!homes.has(config)) this.becomeHome();
  }

  becomeHome() {
    this.homes.set(this.config, { source: this, version: this.versions.length });
  }

  approve(member: string) {
    if (!this.approver) this.becomeHome();
    this.approver ??= member;
  }

  get config() {
    return this.versions.at(-1)!;
  }

  save(config: Config, member: string) {
    this.edits.delete(member);
    if (config === this.config) return;
    this.versions.push(config);
    this.savers.push(member);
    this.approver = null;
    if (!this.homes.has(config)) this.becomeHome();
  }
}

interface Switch {
  to: number;
  by: 'activation' | 'rollback' | 'push' | 'import';
  import?: string;
}

export class Agent {
  switchedAt = 0;
  revisions: Revision[];
  /** Each change of the active revision, oldest first. */
  switches: Switch[];
  /** The configuration of each imported commit, oldest first. */
  commits = new Map<string, Config>();
  live = false;
  paused = false;
  trigger?: { id: string; queue: string; inDryRun: boolean; enabled: boolean; age: number };
  webhook?: { id: string; secret?: string };
  /** The run of each delivery. */
  deliveries = new Map<number, string>();

  constructor(
    readonly name: string,
    config: Config,
    member: string,
    how: Omit<Switch, 'to'> = { by: 'activation' },
  ) {
    this.revisions = [new Revision(1, undefined, config, member)];
    this.switches = [{ to: 1, ...how }];
  }

  get active() {
    return this.revisions[this.switches.at(-1)!.to - 1];
  }

  stateOf(revision: Revision) {
    if (revision === this.active) return 'active';
    return this.switches.some(({ to }) => to === revision.number) ? 'inactive' : 'draft';
  }

  get openDrafts() {
    return this.revisions.filter((revision) => this.stateOf(revision) === 'draft' && !revision.abandoned);
  }

  fork(member: string, source = this.active, version = source.versions.length) {
    const draft = new Revision(
      this.revisions.length + 1,
      this.active.number,
      source.versions[version - 1],
      member,
      source.homes,
    );
    draft.origin = { source, version };
    this.revisions.push(draft);
    return draft;
  }

  /** Those who may not approve it. */
  authorsOf(revision: Revision, upTo = revision.savers.length, reviewed = revision.config, seen = new Set()): string[] {
    const twins = revision.versions.slice(1, upTo).map((config) => revision.homes.get(config)!);
    const origins = [revision.origin ?? [], twins.filter(({ source }) => source !== revision)].flat();
    const inherited = origins.flatMap((origin) => {
      const { source, version } = origin;
      const isChangeToProduction = this.stateOf(source) !== 'draft' && source.config !== reviewed;
      const isSettled =
        version === source.versions.length && (source.approver || source.wasLive || isChangeToProduction);
      return isSettled || seen.has(origin) ? [] : this.authorsOf(source, version, reviewed, seen.add(origin));
    });
    return [...revision.savers.slice(0, upTo), ...inherited];
  }

  switchTo(revision: Revision, how: Omit<Switch, 'to'>) {
    if (this.live && this.stateOf(revision) === 'draft') revision.becomeHome();
    this.switches.push({ to: revision.number, ...how });
    revision.wasLive ||= this.live;
    if (this.trigger && !this.consumes(this.trigger.queue)) this.trigger.enabled = false;
  }

  consumes(queue: string) {
    return this.active.config.queues?.includes(queue) ?? false;
  }

  takesFrom(queue: string) {
    const { trigger, live, paused } = this;
    return trigger?.queue === queue && trigger.enabled && (live || trigger.inDryRun) && !paused;
  }

  promote() {
    if (!this.live) this.active.becomeHome();
    this.live = this.active.wasLive = true;
  }

  knownGood(of = this.active.number): Revision | undefined {
    const replaced = this.switches[this.switches.findIndex(({ to }) => to === of) - 1]?.to;
    if (replaced === undefined) return undefined;
    const lastStay = this.switches.findLastIndex(({ to }) => to === replaced);
    const [came, left] = this.switches.slice(lastStay);
    const passedOver = this.isStepBack(lastStay + 1) || (left.by === 'import' && left.import === came.import);
    return passedOver ? this.knownGood(replaced) : this.revisions[replaced - 1];
  }

  /** Whether a switch went to a revision that was first active before the one that it left. */
  isStepBack(index = this.switches.length - 1) {
    const firstStay = (at: number) => this.switches.findIndex(({ to }) => to === this.switches[at].to);
    return index > 0 && firstStay(index) < firstStay(index - 1);
  }
}

export interface Case {
  id: string;
  queue: string;
  priority: number;
  status: 'pending' | 'postponed' | 'running' | 'held' | 'completed' | 'failed';
  age: number;
}

export interface Run {
  id: string;
  agent: Agent;
  source: 'api' | 'test' | 'webhook' | 'case';
  case?: Case;
  age: number;
  status: 'queued' | 'running' | 'completed' | 'failed' | 'interrupted';
  pin?: { revision: number; version: number; config: Config };
  /** It is no simulated test, and its agent has been live ever since it was requested. */
  armed: boolean;
  simulated: boolean;
  lease?: string;
  leaseSeconds?: number;
  lost?: true;
}

export class Model {
  agents: Agent[] = [];
  runs: Run[] = [];
  cases: Case[] = [];
  requireReview = false;
  /** Lower ages came first. */
  nextAge = 0;

  request(asked: Omit<Run, 'status' | 'age'>) {
    const run: Run = { ...asked, status: 'queued', age: this.nextAge++ };
    this.runs.push(run);
    return run;
  }

  end(run: Run, status: 'completed' | 'failed' | 'interrupted') {
    if (run.case && run.status === 'running') run.case.status = status === 'interrupted' ? 'held' : status;
    run.status = status;
  }

  /** The oldest among the queues' next cases that one of these agents may take. */
  nextCase(among: Agent[]) {
    const offers = QUEUES.flatMap((queue) => {
      const pending = this.cases.filter((waiting) => waiting.queue === queue && waiting.status === 'pending');
      const [next] = pending.sort((a, b) => b.priority - a.priority || a.age - b.age);
      const [agent] = among.filter((one) => one.takesFrom(queue)).sort((a, b) => a.trigger!.age - b.trigger!.age);
      return next && agent ? [{ next, agent }] : [];
    });
    return offers.sort((a, b) => a.next.age - b.next.age).at(0);
  }

  lacksApproval(revision: Revision) {
    return this.requireReview && revision.approver === null;
  }
}
