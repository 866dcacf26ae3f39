import { Fault } from './fault.js';

export interface Saved {
  hash: string;
  /** The seal of the configuration. */
  config: string;
}

export interface Revision {
  /** Version 1 comes first. */
  versions: Saved[];
  savedBy: string[];
  state: 'draft' | 'abandoned' | 'frozen';
  approved: boolean;
  wasLive: boolean;
}

export interface Agent {
  /** Revision 1 comes first. */
  revisions: Revision[];
  active: number | null;
  /** The position at which it last went live. */
  liveSince: number | null;
  /** For a staging copy. */
  production: string | null;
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
  /** Those that are pending, or granted and not yet used. */
  approvals?: Map<string, { hash: string; granted: boolean }>;
}

/** What the checker remembers of a log. Runs that have ended are forgotten, so memory follows revisions alone. */
export class World {
  requireReview = false;
  readonly agents = new Map<string, Agent>();
  readonly openRuns = new Map<string, OpenRun>();
  readonly erased = new Set<string>();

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

  /** Its agent has been live ever since it was requested, and it is no test with other writes. */
  isArmed({ agent, requestedAt, test }: OpenRun): boolean {
    return (this.agent(agent).liveSince ?? Infinity) < requestedAt && (test?.writes ?? 'real') === 'real';
  }

  lacksReview(revision: Revision): boolean {
    return this.requireReview && !revision.approved;
  }
}

export function latest({ versions }: Revision): Saved {
  return versions.at(-1)!;
}
