import { concat, defer, type Observable, Subject } from 'rxjs';
import { OneAtATime } from '#libs/writer/one-at-a-time';
import { shuttingDown } from '#libs/writer/refusals';
import { type Peek, peekAt } from './peek.js';
import { Workspace, type WorkspaceOptions } from './workspace.js';

/** Opens and closes workspaces. A workspace's files have one user at a time, so these steps queue up for each. */
export class OpenWorkspaces {
  private readonly byName = new Map<string, Workspace>();
  private readonly queues = new Map<string, OneAtATime>();
  private readonly opens = new Subject<Workspace>();

  /** Every workspace that is open, and then each one that opens. */
  readonly opened$: Observable<Workspace> = defer(() => concat(this.all, this.opens));

  constructor(
    private readonly optionsOf: (name: string) => WorkspaceOptions,
    private readonly stopping: AbortSignal,
  ) {
    stopping.addEventListener('abort', () => this.all.forEach((workspace) => workspace.beginToClose()));
  }

  get all(): Workspace[] {
    return [...this.byName.values()];
  }

  find(name: string): Workspace | undefined {
    return this.byName.get(name);
  }

  open(name: string): Promise<Workspace> {
    return this.inTurn(name, async () => {
      const found = this.find(name);
      if (found) return found;
      const workspace = await Workspace.open(this.optionsOf(name));
      if (this.stopping.aborted) workspace.beginToClose();
      this.byName.set(name, workspace);
      this.opens.next(workspace);
      return workspace;
    });
  }

  /** Reads a workspace's present state, and leaves it closed if it was. */
  peek<Seen>(name: string, read: Peek<Seen>): Promise<Seen> {
    return this.inTurn(name, async () => {
      const open = this.find(name);
      if (!open) return peekAt(this.optionsOf(name), read);
      const head = await open.writer.head();
      return read(open.writer.state, head + 1, open.content);
    });
  }

  close(workspace: Workspace): Promise<void> {
    this.byName.delete(workspace.name);
    return this.queueOf(workspace.name).run(() => workspace.close());
  }

  /** Once `stopping` has aborted. */
  async closeAll(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.run(() => Promise.resolve())));
    await Promise.all(this.all.map((workspace) => this.close(workspace)));
  }

  private inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return this.queueOf(name).run(() => (this.stopping.aborted ? Promise.reject(shuttingDown()) : work()));
  }

  private queueOf(name: string): OneAtATime {
    let queue = this.queues.get(name);
    if (!queue) this.queues.set(name, (queue = new OneAtATime()));
    return queue;
  }
}
