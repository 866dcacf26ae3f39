import type { Entry, EventType } from '#libs/domain/kernel/event';
import { Fault, must } from './fault.js';
import type { Assignments, Split } from './split.js';
import { SeenIds } from './seen-ids.js';

export type Content = Record<string, unknown>;
export type Rules = { [Type in EventType]?: (world: World, event: Entry<Type>, content: Content) => void };

export interface Saved {
  hash: string;
  /** The seal of the configuration. */
  config: string;
  by: string;
  queues: string[];
  /** The revision that it builds on, and that revision itself if this save merged it in. */
  base?: number;
  merged?: Revision;
}

export interface Revision {
  agent: string;
  /** The version that it began as a copy of. */
  forkOf?: Origin;
  /** Version 1 comes first. */
  versions: Saved[];
  savedBy: string[];
  state: 'draft' | 'abandoned' | 'candidate' | 'frozen';
  approved: boolean;
  /** Its latest approver had signed in. */
  approvedSignedIn?: boolean;
  wasLive: boolean;
  wasActive?: true;
  /** The position at which it first came into production. */
  debut?: number;
}

export interface Origin {
  source: Revision;
  version: number;
}

export interface Agent {
  /** Revision 1 comes first. */
  revisions: Revision[];
  active: number | null;
  /** The position at which it last went live. */
  liveSince: number | null;
  /** What it had in production, from each change to the next. */
  periods: { position: number; time: string; isLive: boolean; serving: number[] }[];
  split?: Split;
  /** For a staging copy. */
  production: string | null;
  /** The revision of production that the copy was made from, or last deployed as. */
  image?: Revision;
  /** By hash, where each configuration was first saved, or else last approved or put live. Copies use production's. */
  homes: Map<string, Origin>;
}

export interface Pin {
  revision: number;
  version: number;
  hash: string;
}

export interface OpenRun {
  agent: string;
  source: string;
  requestedAt: number;
  test?: Pin & { writes: string };
  startedOn: number | null;
  /** Missing if its conversation cannot be read. */
  unit?: string;
  /** Those that are pending, or granted and not yet used. */
  approvals?: Map<string, { hash: string; granted: boolean }>;
}

export interface OpenTrial {
  agent: string;
  base: Pin;
  candidate: Pin;
  examplesHash: string;
  size: number;
  reserved: boolean;
  byOperator: boolean;
  startedBy: string;
  runs: number;
}

/** What the checker remembers of a log. Of a run that has ended it keeps only a short hash of the id. */
export class World {
  requireReview = false;
  requireSignedInReview = false;
  requireTrial = false;
  /** 0.1.0 stops at an event of a later version, so it wrote nothing after one. */
  isUpgraded = false;
  readonly agents = new Map<string, Agent>();
  readonly openRuns = new Map<string, OpenRun>();
  readonly openTrials = new Map<string, OpenTrial>();
  /** By agent and hash. `passedAgainst` is the base's hash, if the trial that counts passed. */
  readonly tried = new Map<string, { hasFailed: boolean; passedAgainst?: string }>();
  readonly assignments: Assignments = { checked: 0, erased: 0 };
  readonly runIds = new SeenIds();
  readonly erased = new Set<string>();
  readonly members = new Map<string, { role: string; agents?: string[] }>();
  /** By member. `sessions` has the time at which each that is open expires. */
  readonly people = new Map<string, { identity: string; sessions: Map<string, number> }>();
  /** By identity, every member that a person has been. */
  readonly namesOf = new Map<string, string[]>();
  /** The tools that only read, by their connector. */
  readonly reads = new Map<string, string[]>();

  agent(name: string): Agent {
    const agent = this.agents.get(name);
    if (!agent) throw new Fault(`The agent "${name}" was never created.`);
    return agent;
  }

  revision({ agent, revision: number }: { agent: string; revision: number }): Revision {
    const revision = this.agent(agent).revisions[number - 1];
    if (!revision) throw new Fault(`"${agent}" has no revision ${number}.`);
    return revision;
  }

  activeOf(agent: string): Revision {
    return this.revision({ agent, revision: this.agent(agent).active ?? 0 });
  }

  homesOf(agent: string): Map<string, Origin> {
    return this.agent(this.agent(agent).production ?? agent).homes;
  }

  moveHome(source: Revision): void {
    this.homesOf(source.agent).set(latest(source).hash, { source, version: source.versions.length });
  }

  /** The revision, if this is its latest saved version. */
  exactly(named: Pin & { agent: string }): Revision {
    const revision = this.revision(named);
    if (revision.versions.length === named.version && latest(revision).hash === named.hash) return revision;
    throw new Fault(
      `The version or hash is not the one last saved for revision ${named.revision} of "${named.agent}".`,
    );
  }

  running(id: string): OpenRun {
    const run = this.openRuns.get(id);
    if (!run?.startedOn) throw new Fault(`Run ${id} used the gateway, but was not in flight.`);
    return run;
  }

  /** Its agent has been live ever since it was requested, and it is neither internal nor a test with other writes. */
  isArmed({ agent, source, requestedAt, test }: OpenRun): boolean {
    const mayBeLive = source !== 'internal' && (test?.writes ?? 'real') === 'real';
    return mayBeLive && (this.agent(agent).liveSince ?? Infinity) < requestedAt;
  }

  onlyReads(tool: string | null): boolean {
    return [...this.reads.values()].some((tools) => tools.includes(tool ?? ''));
  }

  isOperator(actor: string, agent: string): boolean {
    const { role, agents = [agent] } = this.members.get(actor) ?? {};
    return (role === 'operator' || role === 'admin') && agents.includes(agent);
  }

  requireApprover(actor: string, agent: string): void {
    must(this.isOperator(actor, agent), `${actor} gave an approval, and was no operator or admin of "${agent}".`);
  }

  lacksReview(revision: Revision): boolean {
    if (!this.requireSignedInReview) return this.requireReview && !revision.approved;
    return !(revision.approved && revision.approvedSignedIn && revision.savedBy.every((name) => this.people.has(name)));
  }
}

export function latest({ versions }: Revision): Saved {
  return versions.at(-1)!;
}
