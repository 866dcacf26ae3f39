import type { Event } from '#libs/domain/kernel/event';
import { type Lease, leases, openLeases } from '#libs/domain/runs/in-flight';
import { lapse, lapseMilliseconds } from '#libs/domain/runs/leases';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { Reactor, type ReactorContext } from '../../platform/timers/reactor.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

const RETRY_MILLISECONDS = 1000;

interface Watched {
  position: number;
  /** On the monotonic clock. */
  since: number;
  cancel(): void;
}

const LEASE_EVENTS = ['RunStarted', 'LeaseRenewed', 'ApprovalGranted', 'ApprovalDenied', 'RunFinished'] as const;

function movesLease(event: Event): event is Event<(typeof LEASE_EVENTS)[number]> {
  return (LEASE_EVENTS as readonly string[]).includes(event.type);
}

/** Times each open lease on this node's monotonic clock, so that downtime and clock jumps do not count. */
class LeaseWatch {
  private readonly watched = new Map<string, Watched>();
  private position: number;
  private following: Promise<void> | undefined;
  private cancelRetry = (): void => {};

  constructor(private readonly reactor: ReactorContext) {
    this.position = reactor.workspace.tail.length;
    this.watchAll();
  }

  watchedFor({ run, position }: Lease): number {
    const watched = this.watched.get(run);
    return watched?.position === position ? this.reactor.workspace.clock.monotonic() - watched.since : 0;
  }

  follow(): void {
    this.following ??= this.catchUp();
  }

  async close(): Promise<void> {
    await this.following;
    this.cancelRetry();
    for (const watched of this.watched.values()) watched.cancel();
    this.watched.clear();
  }

  private async catchUp(): Promise<void> {
    const { tail } = this.reactor.workspace;
    this.cancelRetry();
    try {
      do {
        for (const { event } of await tail.read(this.position)) {
          if (movesLease(event)) this.watch(event.data.agent, event.data.run);
          if (event.type === 'DowntimeRecorded') this.watchAll();
          this.position = event.position + 1;
        }
      } while (this.position < tail.length);
    } catch (error) {
      this.report(error);
      this.cancelRetry = this.reactor.workspace.clock.after(RETRY_MILLISECONDS, () => this.follow());
    }
    this.following = undefined;
  }

  private watchAll(): void {
    for (const { agent, run } of openLeases(this.reactor.workspace.writer.state)) this.watch(agent, run);
  }

  private watch(agent: string, run: string): void {
    const { workspace } = this.reactor;
    const { clock } = workspace;
    const lease = workspace.writer.state.get(leases, [agent, run]);
    const before = this.watched.get(run);
    if (before?.position === lease?.position) return;
    before?.cancel();
    if (!lease) return void this.watched.delete(run);

    const propose = (): void =>
      void this.reactor
        .run('@scheduler', (context) => lapse(context, lease))
        .catch((error: unknown) => {
          this.report(error);
          if (this.watched.get(run) === watched) watched.cancel = clock.after(RETRY_MILLISECONDS, propose);
        });
    const cancel = clock.after(lapseMilliseconds(lease), propose);
    const watched: Watched = { position: lease.position, since: clock.monotonic(), cancel };
    this.watched.set(run, watched);
  }

  private report(error: unknown): void {
    const { workspace } = this.reactor;
    if (!workspace.closing.aborted && !(error instanceof StoreUnavailable))
      workspace.logger.error({ err: error }, 'watching the leases failed');
  }
}

/** How long this node has seen a lease as it is, in milliseconds. */
export function watchedFor(workspace: Workspace, lease: Lease): number {
  return workspace.attached(LeaseWatch)?.watchedFor(lease) ?? 0;
}

export const watchLeases = new Reactor(async (reactor) => {
  const { workspace } = reactor;
  const watch = workspace.attach(new LeaseWatch(reactor));
  const subscription = workspace.tail.length$.subscribe(() => watch.follow());
  await workspace.untilClosing;
  subscription.unsubscribe();
  await watch.close();
});
