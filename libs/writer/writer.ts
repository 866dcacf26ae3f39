import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#libs/clock/clock';
import { SteadyClock } from '#libs/clock/steady-clock';
import { LIMITS } from '#libs/configuration/limits';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { StateReader } from '#libs/domain/kernel/state';
import type { Content } from '#libs/event-log/event-log';
import type { StoredEvent } from '#libs/event-log/format';
import type { LogTail } from '#libs/event-log/tail';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { Group, type Submission } from './group.js';
import type { Result } from './idempotency.js';
import { OneAtATime } from './one-at-a-time.js';
import { outcomeUnknown, overloaded, shuttingDown, Undecided } from './refusals.js';
import { ContradictedLogError, StateFollower } from './state-follower.js';
import { Timekeeper } from './timekeeper.js';

const GROUP_COMMANDS = 500;
const GROUP_BYTES = 4 * 1024 * 1024;
/** A group of more holds the thread for long enough that other workspaces would feel it. */
const SMALL_GROUP_COMMANDS = 8;
const SENDS_OF_AN_UNKNOWN_APPEND = 3;

/** A command that asks for nothing, so that its group holds only what the timekeeper has to record. */
const PROBE: Submission = { actor: '@scheduler', *decide() {}, answer: () => undefined };

/** What a command came to, as of `position`. A refusal is an answer too. */
export type Reply<Outcome, Answer> = { position: number } & (
  { answer: Answer; result: Result<Outcome> } | { error: unknown }
);

interface Waiting {
  submission: Submission;
  settle(reply: Reply<unknown, unknown>): void;
}

/** Commands that were answered together. */
export interface Answered {
  commands: number;
  /** One for each that did not succeed. */
  errors: unknown[];
  events: StoredEvent[];
}

export interface WriterOptions {
  workspace: string;
  /** The write state's file. */
  path: string;
  tail: LogTail;
  clock: Clock;
  /** Hears of content once it is stored, before anybody is answered. */
  onStored?: (contents: Content[]) => void;
  onAnswered?: (answered: Answered) => void;
  onError: (error: unknown) => void;
}

/** The only one on this node that appends to a workspace's log. */
export class Writer {
  private waiting: Waiting[] = [];
  private waitingBytes = 0;
  private draining: Promise<void> | undefined;
  private closed = false;
  /** After a fault the state may be half changed, so it is read again from its last checkpoint. */
  private suspect = false;
  /** The store lost events that this node has served. Its views hold them, so only a restart mends that. */
  private contradicted = false;
  /** A group and a catch-up both change the state across awaits. */
  private readonly changing = new OneAtATime();
  /** A failure that lasts is tried again every second, and logged once. */
  private lastReported: string | undefined;
  readonly time: Timekeeper;

  private constructor(
    private readonly options: WriterOptions,
    private follower: StateFollower,
  ) {
    this.time = new Timekeeper(SteadyClock.of(options.clock));
  }

  static async open(options: WriterOptions): Promise<Writer> {
    const follower = await StateFollower.open(options.path, options.tail);
    try {
      await follower.catchUp(await options.tail.log.length());
    } catch (error) {
      follower.state.close();
      throw error;
    }
    return new Writer(options, follower);
  }

  /** The state as of the last commit that this node knows of. Read it anew after each `await`. */
  get state(): StateReader {
    if (this.suspect) throw new StoreUnavailable();
    return this.follower.state.committed;
  }

  /** A scan of `state` may then show changes that will be undone. */
  get hasGroupInFlight(): boolean {
    return this.follower.state.hasGroupInFlight;
  }

  /** The log's last position now. Once it resolves, `state` has reached it. */
  async head(): Promise<number> {
    const seen = this.options.tail.length;
    const { reads } = this.time;
    reads.asked();
    try {
      const length = await this.options.tail.log.length();
      if (length > this.follower.length || length < seen || this.isSuspect()) {
        // Not in a turn: a read must not wait for another node.
        await this.change(() => (this.closed ? Promise.reject(shuttingDown()) : this.catchUp(length, seen)));
      }
      reads.answered();
      return length - 1;
    } catch (error) {
      reads.failedSinceLastAnswer();
      throw error;
    }
  }

  /** Records what the timekeeper has found. While appends fail it tries one, since only that shows when they work again. */
  async probe(): Promise<void> {
    const reply = await this.submit(PROBE);
    if ('error' in reply) throw reply.error;
  }

  submit<Outcome, Answer>(submission: Submission<Outcome, Answer>): Promise<Reply<Outcome, Answer>> {
    const bytes = submission.bytes ?? 0;
    const refusal = this.closed ? shuttingDown() : this.isFull(bytes) ? overloaded() : undefined;
    if (refusal) return Promise.resolve({ error: refusal, position: this.follower.length - 1 });
    return new Promise((settle) => {
      this.waiting.push({ submission, settle: settle as Waiting['settle'] });
      this.waitingBytes += bytes;
      this.draining ??= this.drain();
    });
  }

  /** Answers those that wait, and takes no more. */
  async close(): Promise<void> {
    this.closed = true;
    await this.draining;
    await this.changing.run(() => Promise.resolve());
    try {
      if (!this.isSuspect()) this.follower.flush();
    } catch (error) {
      // As on a full disk. It costs the next start a replay, and must not keep the rest from closing.
      this.report(error);
    }
    this.follower.state.close();
  }

  isSuspect(): boolean {
    return this.suspect || this.follower.state.failed;
  }

  private isFull(bytes: number): boolean {
    return this.waiting.length >= LIMITS.waitingCommands || this.waitingBytes + bytes > LIMITS.waitingBytes;
  }

  private async drain(): Promise<void> {
    do {
      // Requests that have already arrived get into the queue, and so share the write.
      await nextTurn();
      // Small groups and reads that arrived among these go first.
      if (this.waiting.length > SMALL_GROUP_COMMANDS) await nextTurn();
      const { log, length: seen } = this.options.tail;
      const early = this.waiting.length;
      this.time.reads.asked();
      try {
        await log.withTurn((length) =>
          this.change(async () => {
            await this.catchUp(length ?? (await log.length()), seen);
            this.time.reads.answered();
            await this.commitGroup(early);
          }),
        );
      } catch (error) {
        this.report(error);
        this.time.reads.failedSinceLastAnswer();
        const reply = { error: new StoreUnavailable(), position: this.follower.length - 1 };
        this.answer(this.waiting.map(() => reply));
      }
    } while (this.waiting.length > 0);
    this.draining = undefined;
  }

  private change(work: () => Promise<void>): Promise<void> {
    return this.changing.run(() =>
      work().catch((error: unknown) => {
        // A store that is away leaves the state whole.
        if (error instanceof Refusal) throw error;
        this.suspect = true;
        this.report(error);
        throw new StoreUnavailable();
      }),
    );
  }

  /** A store says by itself why it is away, once. */
  private report(error: unknown): void {
    if (error instanceof StoreUnavailable || String(error) === this.lastReported) return;
    this.lastReported = String(error);
    this.options.onError(error);
  }

  /** `seen` is what this node knew before it asked the store for `length`. */
  private async catchUp(length: number, seen: number): Promise<void> {
    const { path, tail } = this.options;
    if (length < seen) this.contradicted = true;
    if (this.contradicted) throw new ContradictedLogError();
    try {
      if (this.isSuspect()) {
        this.suspect = true;
        this.follower.state.close();
        this.follower = await StateFollower.open(path, tail);
        await this.follower.catchUp(tail.length);
        this.suspect = false;
      }
      await this.follower.catchUp(length);
    } catch (error) {
      this.contradicted = error instanceof ContradictedLogError;
      throw error;
    }
  }

  /** `early` is how many commands were waiting before the head was looked up. */
  private async commitGroup(early: number): Promise<void> {
    const { state, length } = this.follower;
    const isProbed = (): boolean => this.waiting.some(({ submission }) => submission === PROBE);
    const { moment, opening, settle } = this.time.beginGroup(state, isProbed);
    state.beginGroup();
    const group = new Group(state, this.options.workspace, length, moment);
    if (opening) group.add({ ...PROBE, decide: opening });
    const replies = this.decide(group);
    const outcome = group.events.length === 0 ? 'ok' : await this.watchedAppend(group);
    if (outcome !== 'ok') state.undoTo(0);
    state.endGroup();

    // After a conflict the commands go on waiting, to be decided again.
    if (outcome instanceof Refusal) this.answer(replies.map(() => ({ error: outcome, position: length - 1 })));
    if (outcome !== 'ok') return;
    settle?.();
    // For those that came later, only an append proves the head: a store may have no turns, and a turn can be lost.
    if (group.events.length === 0) replies.splice(early);
    this.options.onStored?.(group.contents);
    this.answer(replies, group.events);
    this.follower.passed(group.events);
  }

  private decide(group: Group): Reply<unknown, unknown>[] {
    const replies: Reply<unknown, unknown>[] = [];
    for (const { submission } of this.waiting) {
      if (replies.length === GROUP_COMMANDS || group.bytes >= GROUP_BYTES) break;
      try {
        const { answer, result } = group.add(submission);
        replies.push({ answer, result, position: group.head });
      } catch (error) {
        if (this.follower.state.failed) throw error;
        replies.push({ error, position: group.head });
      }
    }
    return replies;
  }

  private async watchedAppend(group: Group): Promise<'ok' | 'conflict' | Refusal> {
    const { appends } = this.time;
    appends.asked();
    const outcome = await this.append(group);
    if (outcome instanceof Refusal) appends.failed();
    else {
      appends.answered();
      this.lastReported = undefined;
    }
    return outcome;
  }

  private async append({ start, events, contents }: Group): Promise<'ok' | 'conflict' | Refusal> {
    const entries = events.map(({ text }) => text);
    for (let sent = 0; sent < SENDS_OF_AN_UNKNOWN_APPEND; sent++) {
      try {
        const outcome = await this.options.tail.log.append(start, entries, contents);
        if (outcome !== 'unknown') return outcome;
      } catch (error) {
        this.report(error);
        // That a later attempt wrote nothing does not say what the first did.
        if (sent === 0) return new StoreUnavailable();
      }
    }
    return outcomeUnknown();
  }

  /** Answers the commands at the front of the queue. */
  private answer(replies: Reply<unknown, unknown>[], events: StoredEvent[] = []): void {
    const answered = this.waiting.splice(0, replies.length);
    const decided = replies.filter((reply) => !('error' in reply && reply.error instanceof Undecided));
    const errors = decided.filter((reply) => 'error' in reply).map(({ error }) => error);
    this.options.onAnswered?.({ commands: decided.length, errors, events });
    replies.forEach((reply, index) => {
      this.waitingBytes -= answered[index]?.submission.bytes ?? 0;
      answered[index]?.settle(reply);
    });
  }
}
