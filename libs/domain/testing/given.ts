import { createHash } from 'node:crypto';
import { expect } from '@jest/globals';
import { EVENTS, subjectOf } from '../events.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { Event, EventType, NewEvent } from '../kernel/event.js';
import { followClock } from '../kernel/log-clock.js';
import { type ProblemCode, Refusal } from '../kernel/refusal.js';
import type { StateReader } from '../kernel/state.js';
import { startLog } from '../workspace/decisions.js';
import { writeModel } from '../write-model.js';
import { MemoryState } from './memory-state.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
/** A Monday. */
export const START = Date.parse('2027-01-04T09:30:00Z');

/** One command, or one event as it stands, or a change of who acts and when. A list is played in order. */
export type Step = ((context: Context) => Decision<unknown>) | NewEvent | Move | Step[];

interface Move {
  move(story: Story): void;
}

/** An event's type, or its type with some of its data. */
export type Expected = EventType | [EventType, object];

export const digest = (...parts: string[]) => createHash('sha256').update(parts.join(' ')).digest('hex');

/** A decision with its arguments: `step(pause, agent)`. */
export function step<Rest extends unknown[]>(
  decide: (context: Context, ...rest: Rest) => Decision<unknown>,
  ...rest: Rest
) {
  return (context: Context) => decide(context, ...rest);
}

/** Chooses the first id that a command gives out, so that later steps can name what it made. */
export function withId(id: string, decide: (context: Context) => Decision<unknown>): Step {
  return (context) => {
    const ids = [id];
    return decide({ ...context, newId: () => ids.pop() ?? context.newId() });
  };
}

/** A check that refuses or passes, and appends nothing. What it returns is the answer. */
export function asking(ask: (context: Context) => unknown): Step {
  // eslint-disable-next-line require-yield
  return function* (context) {
    return ask(context);
  };
}

export function by(actor: string, ...steps: Step[]): Step {
  return { move: (story) => story.as(actor, steps) };
}

/** The same, for a member who has signed in. */
export function signedInAs(actor: string, ...steps: Step[]): Step {
  return { move: (story) => story.as(actor, steps, true) };
}

export function after(milliseconds: number): Step {
  return { move: (story) => void (story.now += milliseconds) };
}

/** A workspace's decisions and folds, with no server and no store. Ids count up: "id-1", "id-2". */
class Story {
  state = new MemoryState();
  now = START;
  /** What the last command returned. */
  outcome: unknown;
  readonly events: Event[] = [];
  readonly pieces = new Map<string, unknown>();
  private actor = 'admin';
  private signedIn?: true;
  private counts = { id: 0, command: 0 };

  as(actor: string, steps: Step[], signedIn?: true) {
    const before = [this.actor, this.signedIn] as const;
    [this.actor, this.signedIn] = [actor, signedIn];
    try {
      this.play(steps);
    } finally {
      [this.actor, this.signedIn] = before;
    }
  }

  play(step: Step): void {
    if (Array.isArray(step)) return step.forEach((each) => this.play(each));
    if ('move' in step) return step.move(this);
    const { state, actor, signedIn, now } = this;
    const [time, command] = [new Date(now).toISOString(), `command-${++this.counts.command}`];
    const record = (draft: NewEvent) => {
      const { earlier, data, seals } = EVENTS[draft.type];
      const version = earlier.length + 1;
      const envelope = { workspace: 'default', position: this.events.length, version, time, actor, signedIn, command };
      // As it would be stored, and so held to its schema.
      const stored = JSON.parse(JSON.stringify({ seals: {}, ...draft }));
      const parsed = { type: draft.type, data: data.parse(stored.data), seals: seals.parse(stored.seals) };
      expect(parsed).toEqual(stored);
      const event = { ...envelope, subject: subjectOf(draft), ...parsed } as Event;
      followClock(state, event);
      writeModel.evolve(state, event);
      this.events.push(event);
    };
    if ('type' in step) return record(step);

    const seal = (value: unknown) => {
      const name = digest(String(this.pieces.size));
      this.pieces.set(name, value);
      return name;
    };
    const [head, open] = [this.events.length - 1, (name: string) => this.pieces.get(name)];
    const decision = step({
      state,
      actor,
      signedIn,
      time,
      now,
      head,
      command,
      seal,
      open,
      newId: () => `id-${++this.counts.id}`,
    });
    let next = decision.next();
    for (; !next.done; next = decision.next()) record(next.value);
    this.outcome = next.value;
  }
}

/** `given(anAgent(), drafted()).when(released(2)).then('RevisionActivated')`. Every story begins with a log and its admin. */
export function given(...history: Step[]) {
  const story = new Story();
  story.as('@server', [(context) => startLog(context, { log: 'log', format: 1, key: digest('key') }, digest('admin'))]);
  story.play(history);

  function when(...steps: Step[]) {
    const start = story.events.length;
    const happen = () => (story.play(steps), story.events.slice(start));
    return {
      /** Exactly these events, in order. None means that it was already so. */
      then(...expected: Expected[]): void {
        const wanted = expected.map((each) =>
          Array.isArray(each) ? { type: each[0], data: each[1] } : { type: each },
        );
        expect(happen().map(({ type, data }) => ({ type, data }))).toMatchObject(wanted);
      },

      /** `mentions` is a part of the refusal's message, or some of its details. */
      thenRefused(code: ProblemCode, mentions: string | object = ''): void {
        let error: unknown;
        try {
          error = happen().map(({ type }) => type);
        } catch (thrown) {
          if (!(thrown instanceof Refusal)) throw thrown;
          error = { code: thrown.code, message: thrown.message, details: thrown.details };
        }
        const more =
          typeof mentions === 'string' ? { message: expect.stringContaining(mentions) } : { details: mentions };
        expect({ refusal: error }).toMatchObject({ refusal: { code, ...more } });
      },

      /** What the last command returned. */
      thenAnswers(expected: unknown): void {
        happen();
        expect({ answer: story.outcome }).toMatchObject({ answer: expected });
      },

      /** What is then read from the state. Of an object, only the fields that are expected count. */
      thenReads(read: (state: StateReader) => unknown, expected: unknown): void {
        happen();
        expect({ read: read(story.state) }).toMatchObject({ read: expected });
      },

      /** For what the events alone do not show: the state, the outcome or a piece. */
      thenExpect(check: (story: Story, events: Event[]) => void): void {
        check(story, happen());
      },
    };
  }
  return { when };
}
