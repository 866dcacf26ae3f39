import type { Event } from '#libs/domain/kernel/event';
import type { RecordReader } from '#libs/domain/kernel/state';
import { type Wanted, workOnOffer } from '#libs/domain/scheduling/claiming';
import { takers } from '#libs/domain/scheduling/trigger-state';
import type { Poll, RequestContext } from '../../platform/bus/endpoint.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

/** No agent's name is empty. */
const ANY_AGENT = '';

/** The claims that wait for the same sources of one agent, in their order of arrival. */
interface Line {
  wanted: Wanted;
  wakers: Set<() => void>;
}

/** Work for an agent can only come of an event that names it, or the queue that it takes from. */
function agentsConcerned(state: RecordReader, { type, data }: Event): string[] {
  const queue = type === 'CaseHandedOver' ? data.to : 'queue' in data ? data.queue : undefined;
  const own = 'agent' in data && data.agent ? [data.agent] : [];
  return queue === undefined ? own : [...own, ...(state.get(takers, [queue]) ?? [])];
}

/**
 * Where claims wait, outside the writer. After a commit it looks only at the lines of the agents concerned, and wakes
 * only as many claims as there is work for.
 */
class WaitingRoom {
  /** By agent, and then by sources. A claim stands in a line of each agent that it names. */
  private readonly lines = new Map<string, Map<string, Line>>();
  /** The agents that the next look covers, whatever the events since the last. */
  private readonly unsettled = new Set<string>();
  private seenLength = 0;
  private looking = false;

  constructor(private readonly workspace: Workspace) {
    workspace.tail.length$.subscribe(() => this.lookSoon());
  }

  /** Returns a way to leave. Whoever is woken has left. */
  enter({ agents = [ANY_AGENT], sources, trial }: Wanted, wake: () => void): () => void {
    if (this.lines.size === 0) this.seenLength = this.workspace.tail.length;
    const key = trial ? `trial ${trial}` : sources ? [...new Set(sources)].sort().join() : '*';
    const leave = (): void => {
      for (const agent of agents) {
        const lines = this.lines.get(agent);
        const wakers = lines?.get(key)?.wakers;
        if (wakers?.delete(waker) && wakers.size === 0) lines?.delete(key);
        if (lines?.size === 0) this.lines.delete(agent);
      }
    };
    const waker = (): void => {
      leave();
      wake();
    };
    for (const agent of agents) {
      const lines = this.lines.get(agent) ?? new Map<string, Line>();
      const wanted = { agents: agent === ANY_AGENT ? undefined : [agent], sources, trial };
      const line = lines.get(key) ?? { wanted, wakers: new Set() };
      this.lines.set(agent, lines.set(key, line));
      line.wakers.add(waker);
      this.unsettled.add(agent);
    }
    this.lookSoon();
    return leave;
  }

  lookSoon(): void {
    if (this.looking || this.lines.size === 0) return;
    this.looking = true;
    queueMicrotask(() => {
      this.looking = false;
      try {
        this.look();
      } catch {
        // The state cannot be read. The writer mends that, or tells each worker why not.
        for (const lines of this.lines.values())
          for (const { wakers } of lines.values()) for (const wake of wakers) wake();
      }
    });
  }

  private look(): void {
    const { tail, writer } = this.workspace;
    const { state } = writer;
    const concerned = tail.keptFrom(this.seenLength)?.flatMap(({ event }) => agentsConcerned(state, event));
    const agents = new Set([...this.unsettled, ...(concerned ?? this.lines.keys()), ANY_AGENT]);
    this.seenLength = tail.length;
    this.unsettled.clear();
    for (const agent of agents) {
      for (const { wanted, wakers } of this.lines.get(agent)?.values() ?? []) {
        let count = workOnOffer(state, wanted, wakers.size);
        // Those who are woken may take another agent's work, or be refused.
        if (count > 0) this.unsettled.add(agent);
        for (const wake of wakers) {
          if (count-- === 0) break;
          wake();
        }
      }
    }
  }
}

export function waitForWork({ workspace }: RequestContext, wanted: Wanted, seconds: number, hungUp: AbortSignal): Poll {
  const { closing, clock } = workspace;
  const room = workspace.attachOnce(WaitingRoom);
  const deadline = clock.monotonic() + seconds * 1000;

  function again(): Promise<boolean> {
    const left = deadline - clock.monotonic();
    if (left <= 0 || hungUp.aborted || closing.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const settle = (forWork: boolean): void => {
        leave();
        cancelTimer();
        for (const signal of [hungUp, closing]) signal.removeEventListener('abort', giveUp);
        resolve(forWork);
      };
      const giveUp = (): void => settle(false);
      const leave = room.enter(wanted, () => settle(true));
      const cancelTimer = clock.after(left, giveUp);
      for (const signal of [hungUp, closing]) signal.addEventListener('abort', giveUp);
    });
  }

  return { again, refused: () => room.lookSoon() };
}
