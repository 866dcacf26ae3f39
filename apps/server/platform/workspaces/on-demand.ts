import type { Logger } from 'pino';
import type { Clock } from '#libs/clock/clock';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import { logClockOf, wasSetBack } from '#libs/domain/kernel/log-clock';
import { Refusal } from '#libs/domain/kernel/refusal';
import { nextDue } from '#libs/domain/kernel/timers';
import { waitingRuns } from '#libs/domain/runs/waiting';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import type { OpenWorkspaces } from './open-workspaces.js';
import type { Workspace } from './workspace.js';

const ROUND_MILLISECONDS = 1000;
/** A workspace opens this long before a timer is due. */
const LEAD_MILLISECONDS = 5000;
/** It is not closed with a timer nearer than this, only to be opened again. */
const NEAR_MILLISECONDS = 15_000;
const IDLE_MILLISECONDS = 5 * 60_000;
/** With more than this many open, those used longest ago close after a much shorter rest. */
const CROWD = 64;
const IDLE_IN_A_CROWD_MILLISECONDS = 1000;
const AT_ONCE = 4;
const RETRY_A_FAULT_MILLISECONDS = 30_000;

/** As of this length of a closed workspace's log, nothing is owed before `due`. */
interface Alarm {
  length: number;
  due: number;
  /** What the clock said at the last entry. If it has been set back since, `due` is too late. */
  reading: number;
  waitingRuns: number;
}

/** Closes idle workspaces, and opens a closed one in time for what its due index says is owed. */
export class OnDemand {
  private readonly alarms = new Map<string, Alarm>();
  /** Workspaces whose log may have moved since their alarm was set. */
  private readonly unread = new Set<string>();
  private readonly ringing = new Set<string>();
  private readonly busy = new Set<string>();
  private readonly retryAt = new Map<string, number>();
  private readonly readSinceStart = new Set<string>();
  /** Those that could not be read or opened, until they open. */
  private readonly faulty = new Set<string>();
  private next: string[] = [];
  private cancelRound = (): void => {};

  constructor(
    private readonly workspaces: OpenWorkspaces,
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly stopping: AbortSignal,
  ) {
    stopping.addEventListener('abort', () => this.cancelRound());
  }

  /** An existing workspace's log has this length, or one that is not known. */
  notice(name: string, length = Infinity): void {
    const open = this.workspaces.find(name);
    if (length <= (open?.tail.length ?? this.alarms.get(name)?.length ?? -1)) return;
    // A closed one waits for the next round, so that a busy log is read in batches.
    if (open) open.writer.head().catch(() => this.unread.add(name));
    else this.unread.add(name);
  }

  readonly round = (): void => {
    if (this.stopping.aborted) return;
    this.cancelRound = this.clock.after(ROUND_MILLISECONDS, this.round);
    this.closeIdle();
    for (const name of this.alarms.keys()) this.ringIfDue(name);
    this.next = [...this.unread].reverse();
    this.work();
  };

  closeIdle(): void {
    const byLastUse = this.workspaces.all.sort((a, b) => a.usage.idleFor - b.usage.idleFor || 0);
    byLastUse.forEach((workspace, rank) => {
      const { name, usage } = workspace;
      const rest = rank < CROWD ? IDLE_MILLISECONDS : IDLE_IN_A_CROWD_MILLISECONDS;
      if (name === DEFAULT_WORKSPACE || usage.isHeld || usage.idleFor < rest || this.owesSoon(workspace)) return;
      // Its reactors may still append as they wind down, so its alarm is set from the state that they leave.
      this.unread.add(name);
      this.workspaces.close(workspace).catch((error: unknown) => this.report(name, error));
    });
  }

  /** For every open workspace, and for the closed ones that have any. */
  waitingRuns(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const [name, alarm] of this.alarms) if (alarm.waitingRuns > 0) counts.set(name, alarm.waitingRuns);
    for (const { name, writer } of this.workspaces.all)
      if (!writer.isSuspect()) counts.set(name, waitingRuns.size(writer.state));
    return counts;
  }

  /** How long each workspace's log is, open or closed. */
  lengths(): Map<string, number> {
    const lengths = new Map([...this.alarms].map(([name, { length }]) => [name, length]));
    for (const { name, tail } of this.workspaces.all) lengths.set(name, tail.length);
    return lengths;
  }

  /** Opens a closed workspace in the next round, for work that is not in its due index. */
  want(name: string): void {
    this.ringing.add(name);
  }

  /** The workspaces whose requests this node refuses. */
  unavailable(): string[] {
    const suspect = this.workspaces.all.filter(({ writer }) => writer.isSuspect()).map(({ name }) => name);
    return [...new Set([...suspect, ...this.faulty])];
  }

  /** It could not be read or opened, and is tried again later. A fault is logged when it begins. */
  failed(name: string, error: unknown): void {
    if (!this.faulty.has(name)) this.report(name, error);
    if (!(error instanceof Refusal)) this.faulty.add(name);
    this.unread.add(name);
    const wait = error instanceof Refusal ? ROUND_MILLISECONDS : RETRY_A_FAULT_MILLISECONDS;
    this.retryAt.set(name, this.clock.monotonic() + wait);
  }

  /** It serves, so its timers and its alarm need not wait out an earlier fault. */
  opened(name: string): void {
    this.faulty.delete(name);
    this.retryAt.delete(name);
  }

  private owesSoon({ writer }: Workspace): boolean {
    if (writer.isSuspect()) return false;
    // Its writer is to record the outage once that is over.
    return writer.time.isStoreAway || nextDue(writer.state) <= this.clock.now() + NEAR_MILLISECONDS;
  }

  private ringIfDue(name: string): void {
    const [{ due = Infinity, reading = 0 } = {}, now] = [this.alarms.get(name), this.clock.now()];
    if (due <= now + LEAD_MILLISECONDS || (due < Infinity && wasSetBack(reading, now))) this.ringing.add(name);
  }

  private work(): void {
    for (const name of this.ringing) {
      if (this.busy.size >= AT_ONCE) return;
      this.attempt(name, () => this.wake(name));
    }
    for (let name; this.busy.size < AT_ONCE && (name = this.next.pop()) !== undefined;)
      this.attempt(name, this.setAlarm.bind(this, name));
  }

  private attempt(name: string, step: () => Promise<void>): void {
    if (this.stopping.aborted || this.busy.has(name) || this.clock.monotonic() < (this.retryAt.get(name) ?? 0)) return;
    this.busy.add(name);
    void step()
      .catch((error: unknown) => this.failed(name, error))
      .finally(() => {
        this.busy.delete(name);
        setImmediate(() => this.work());
      });
  }

  private async wake(name: string): Promise<void> {
    this.ringing.delete(name);
    this.alarms.delete(name);
    await this.workspaces.open(name);
  }

  private async setAlarm(name: string): Promise<void> {
    this.unread.delete(name);
    // Opening a workspace reports a log that is missing, and finishes an erasure that a kill cut short.
    const alarm = await this.workspaces.peek(name, (state, length) => {
      const needsALook = length === 0 || (!this.readSinceStart.has(name) && lastErasureIn(state) > 0);
      const due = needsALook || this.faulty.has(name) ? 0 : nextDue(state);
      return { length, due, reading: logClockOf(state).reading, waitingRuns: waitingRuns.size(state) };
    });
    this.readSinceStart.add(name);
    this.alarms.set(name, alarm);
    this.ringIfDue(name);
  }

  private report(workspace: string, error: unknown): void {
    if (!(error instanceof Refusal)) this.logger.error({ err: error, workspace }, 'a workspace failed');
  }
}
