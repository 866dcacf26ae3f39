import { workOnOffer } from '#libs/domain/runs/dispatch';
import type { Poll, Surroundings } from '../bus/endpoint.js';
import type { Workspace } from '../workspace/workspace.js';

/** The workers that wait for the same agents, in their order of arrival. */
interface Line {
  among: string[] | undefined;
  wakers: Set<() => void>;
}

/** Where claims wait, outside the writer. After a commit it wakes only as many as there is work for. */
class WaitingRoom {
  private readonly lines = new Map<string, Line>();
  private looking = false;

  constructor(private readonly workspace: Workspace) {
    workspace.tail.length$.subscribe(() => this.lookSoon());
  }

  /** Returns a way to leave. Whoever is woken has left. */
  enter(among: string[] | undefined, wake: () => void): () => void {
    const key = JSON.stringify(among ?? null);
    const line = this.lines.get(key) ?? { among, wakers: new Set() };
    const leave = (): void => {
      if (line.wakers.delete(waker) && line.wakers.size === 0) this.lines.delete(key);
    };
    const waker = (): void => {
      leave();
      wake();
    };
    this.lines.set(key, line);
    line.wakers.add(waker);
    this.lookSoon();
    return leave;
  }

  lookSoon(): void {
    if (this.looking || this.lines.size === 0) return;
    this.looking = true;
    queueMicrotask(() => {
      this.looking = false;
      for (const waker of this.toWake()) waker();
    });
  }

  private toWake(): (() => void)[] {
    const { state } = this.workspace.writer;
    const lines = [...this.lines.values()];
    try {
      if (workOnOffer(state, undefined, 1) === 0) return [];
      return lines.flatMap(({ among, wakers }) => [...wakers].slice(0, workOnOffer(state, among, wakers.size)));
    } catch {
      // The state cannot be read. The writer mends that, or tells each worker why not.
      return lines.flatMap(({ wakers }) => [...wakers]);
    }
  }
}

const rooms = new WeakMap<Workspace, WaitingRoom>();

export function waitForWork(
  { workspace, deployment }: Surroundings,
  among: string[] | undefined,
  seconds: number,
  hungUp: AbortSignal,
): Poll {
  const { closing } = workspace;
  const { clock } = deployment.parts;
  const room = rooms.get(workspace) ?? new WaitingRoom(workspace);
  rooms.set(workspace, room);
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
      const leave = room.enter(among, () => settle(true));
      const cancelTimer = clock.after(left, giveUp);
      for (const signal of [hungUp, closing]) signal.addEventListener('abort', giveUp);
    });
  }

  return { again, refused: () => room.lookSoon() };
}
