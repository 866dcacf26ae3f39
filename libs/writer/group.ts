import { EVENTS, subjectOf } from '#libs/domain/events';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import type { Event, NewEvent } from '#libs/domain/kernel/event';
import { followClock } from '#libs/domain/kernel/log-clock';
import type { Piece, Seal } from '#libs/domain/kernel/sealed';
import type { StateReader } from '#libs/domain/kernel/state';
import { writeModel } from '#libs/domain/write-model';
import type { Content } from '#libs/event-log/event-log';
import { encodeEntry, sealsOf, sealValue, type StoredEvent } from '#libs/event-log/format';
import { newId } from '#libs/keys/random';
import { earlierResult, type KeyedRequest, rememberRequest, type Result } from './idempotency.js';
import type { Moment } from './timekeeper.js';
import type { WriteState } from './write-state.js';

export interface Submission<Outcome = unknown, Answer = unknown> {
  actor: string;
  via?: Event['via'];
  signedIn?: true;
  request?: KeyedRequest;
  /** The size of its input, for back pressure. */
  bytes?: number;
  /** Runs first, for a repeat too, and refuses by throwing. */
  authorise?(state: StateReader): void;
  /** For pieces of earlier commands. It throws if one is not at hand. */
  open?: Context['open'];
  /** A null outcome says that there was nothing to do, which leaves the idempotency key unused. */
  decide(context: Context): Decision<Outcome>;
  /** Sees the state just as this command left it. */
  answer(state: StateReader, result: Result<Outcome>): Answer;
}

const LONGEST_KEYED_THROUGHOUT = 20;

/** Commands that are decided in order, each seeing the last, and appended in one durable write. */
export class Group {
  readonly events: StoredEvent[] = [];
  readonly contents: Content[] = [];
  bytes = 0;

  constructor(
    private readonly state: WriteState,
    private readonly workspace: string,
    readonly start: number,
    private readonly moment: Moment,
  ) {}

  /** The last position, with the commands so far. */
  get head(): number {
    return this.start + this.events.length - 1;
  }

  /** A throw leaves the group and the state as they were. */
  add<Outcome, Answer>(submission: Submission<Outcome, Answer>): { answer: Answer; result: Result<Outcome> } {
    const { state } = this;
    const mark = state.mark();
    try {
      submission.authorise?.(state);
      const earlier = submission.request && earlierResult<Outcome>(state, submission.request);
      if (earlier) return { answer: submission.answer(state, earlier), result: earlier };

      const pieces = new Map<Seal, Content>();
      const { events, result } = this.decide(submission, pieces);
      const answer = submission.answer(state, result);
      this.keep(events.map(encodeEntry), pieces);
      return { answer, result };
    } catch (error) {
      state.undoTo(mark);
      throw error;
    }
  }

  private decide<Outcome>(
    submission: Submission<Outcome>,
    pieces: Map<Seal, Content>,
  ): { events: Event[]; result: Result<Outcome> } {
    const { state, workspace } = this;
    const { time, clock, now } = this.moment;
    const { actor, via, signedIn, request } = submission;
    const command = newId();
    const events: Event[] = [];
    const record = (draft: NewEvent): void => {
      const { type, data, seals = {} } = draft;
      const position = this.head + 1 + events.length;
      const version = EVENTS[type].earlier.length + 1;
      const subject = subjectOf(draft);
      const event = { workspace, position, type, version, time, actor, command, subject, data, seals } as Event;
      if (via) event.via = via;
      if (signedIn) event.signedIn = true;
      if (clock) event.clock = clock;
      followClock(state, event);
      writeModel.evolve(state, event);
      events.push(event);
    };
    const seal = (value: unknown): Seal => {
      const piece = sealValue(value);
      pieces.set(piece.seal, piece);
      return piece.seal;
    };
    const open: Context['open'] = (name, others) => {
      const own = pieces.get(name);
      if (own) return (JSON.parse(own.text) as Piece).value;
      if (!submission.open) throw new Error('This command was given no way to open content');
      return submission.open(name, others);
    };

    const decision = submission.decide({
      state,
      actor,
      signedIn,
      time,
      now,
      head: this.head,
      command,
      newId,
      seal,
      open,
    });
    let step = decision.next();
    for (; !step.done; step = decision.next()) record(step.value);
    const result = { command, outcome: step.value, changed: events.length > 0 };

    if (request && result.outcome !== null) {
      if (!result.changed) record({ type: 'CommandAcknowledged', data: {} });
      // The outcome of a batch may be as long as the batch.
      for (const event of events.length > LONGEST_KEYED_THROUGHOUT ? events.slice(-1) : events) {
        event.request = { outcome: result.outcome, ...request };
        rememberRequest(state, event);
      }
    }
    return { events, result };
  }

  private keep(events: StoredEvent[], pieces: Map<Seal, Content>): void {
    for (const stored of events) {
      this.events.push(stored);
      this.bytes += stored.text.length;
      for (const seal of sealsOf(stored)) {
        const piece = pieces.get(seal);
        if (!piece) continue;
        pieces.delete(piece.seal);
        this.contents.push(piece);
        this.bytes += piece.text.length;
      }
    }
  }
}
