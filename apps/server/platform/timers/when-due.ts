import type { Context, Decision } from '#libs/domain/kernel/decision';
import { scanAll } from '#libs/domain/kernel/state';
import { countOfTimersSet, dueAt, dueTimers, type Timer, timers } from '#libs/domain/kernel/timers';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { Reactor, type ReactorContext } from './reactor.js';

/** The wall clock may jump, so a far timer is looked at again this often. */
const LONGEST_SLEEP_MILLISECONDS = 5000;
const RETRY_MILLISECONDS = 1000;

/** What is done when a timer of one kind is due. */
export interface Job {
  kind: string;
  /** How many of its timers are worked on at once, in one workspace. */
  concurrency: number;
  /**
   * It must end in an event whose fold moves or clears the timer, or it runs again shortly. The timer is only a
   * hint: another node may have got there first, so the decision checks that the work is still owed.
   */
  perform(reactor: ReactorContext, timer: Timer): Promise<unknown>;
}

/** Sleeps until the due index says that something is owed. */
export function whenDue(job: Job): Reactor {
  return new Reactor(async (reactor) => {
    const { workspace } = reactor;
    const { clock, logger } = workspace;
    const working = new Map<string, Promise<void>>();
    const resting = new Map<string, () => void>();
    let cancelSleep = (): void => {};
    let nextLook: NodeJS.Immediate | undefined;

    /** What the last look found. Undefined if that cannot be relied on. */
    let seen: { timersSet: number; nextDue: number } | undefined;

    const lookSoon = (): void => void (nextLook ??= setImmediate(look));
    const report = (error: unknown): void => {
      if (!workspace.closing.aborted && !(error instanceof StoreUnavailable))
        logger.error({ err: error, job: job.kind }, 'a job failed');
    };

    function look(): void {
      nextLook = undefined;
      seen = undefined;
      cancelSleep();
      if (workspace.closing.aborted) return;
      try {
        const { writer } = workspace;
        const [timersSet, now] = [countOfTimersSet(writer.state, job.kind), clock.now()];
        const wait = startWhatIsDue();
        if (!writer.hasGroupInFlight) seen = { timersSet, nextDue: now + (wait ?? Infinity) };
        if (wait !== undefined) cancelSleep = clock.after(Math.min(wait, LONGEST_SLEEP_MILLISECONDS), look);
      } catch (error) {
        report(error);
        cancelSleep = clock.after(RETRY_MILLISECONDS, look);
      }
    }

    /** Every job hears of every commit, and few commits concern it. */
    function hasNews(): boolean {
      try {
        return seen?.timersSet !== countOfTimersSet(workspace.writer.state, job.kind) || clock.now() >= seen.nextDue;
      } catch {
        // The look reports it, and tries again.
        return true;
      }
    }

    /** Returns how long it is until the next timer, unless an event or a finished job will bring the next look. */
    function startWhatIsDue(): number | undefined {
      const inOrder = scanAll(workspace.writer.state, dueTimers, [job.kind], ({ kind, due, id }) => [kind, due, id]);
      for (const timer of inOrder) {
        if (working.size >= job.concurrency) return undefined;
        if (working.has(timer.id) || resting.has(timer.id)) continue;
        // A scan also shows what is still being written. A job would then work from the state before that.
        if (!workspace.writer.state.get(timers, [timer.kind, timer.id])) continue;
        const wait = dueAt(workspace.writer.state, timer) - clock.now();
        if (wait > 0) return wait;
        working.set(timer.id, perform(timer));
      }
      return undefined;
    }

    async function perform(timer: Timer): Promise<void> {
      workspace.usage.hold();
      const stillOwed = await job
        .perform(reactor, timer)
        .then(() => workspace.writer.state.get(timers, [timer.kind, timer.id])?.due === timer.due)
        .catch((error: unknown) => {
          report(error);
          return true;
        });
      workspace.usage.release();
      working.delete(timer.id);
      if (stillOwed) rest(timer.id);
      lookSoon();
    }

    function rest(id: string): void {
      const wake = (): void => {
        resting.delete(id);
        lookSoon();
      };
      resting.set(id, clock.after(RETRY_MILLISECONDS, wake));
    }

    const subscription = workspace.tail.length$.subscribe(() => hasNews() && lookSoon());
    await workspace.untilClosing;
    subscription.unsubscribe();
    await Promise.all(working.values());
    for (const cancel of [cancelSleep, ...resting.values()]) cancel();
  });
}

/** As many as one commit takes. */
const DECIDED_AT_ONCE = 500;

/** For a job that is one decision, which says whether the work is still owed. */
export function decideWhenDue(kind: string, decide: (context: Context, id: string) => Decision): Reactor {
  return whenDue({
    kind,
    concurrency: DECIDED_AT_ONCE,
    perform: ({ run }, { id }) => run('@scheduler', (context) => decide(context, id)),
  });
}
