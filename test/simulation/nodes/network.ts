import type { Content, EventLog } from '#libs/event-log/event-log';
import { StoreUnavailable } from '#libs/event-log/unavailable';

/** One log in memory, behind a network that delays, reorders and loses messages as the seed says. It has no turns. */
export class Network {
  readonly entries: string[] = [];
  readonly pieces = new Map<string, string>();
  readonly counts = { conflicts: 0, lostReplies: 0, lateAppends: 0 };
  /** The chance that a message is lost. */
  loss = 0;
  private readonly inFlight: (() => void)[] = [];

  constructor(private readonly random: () => number) {}

  /** Lets one message arrive. False if none is on its way. */
  deliver() {
    const [arrive] = this.inFlight.splice(Math.floor(this.random() * this.inFlight.length), 1);
    arrive?.();
    return arrive !== undefined;
  }

  /** A node hears nothing once it is no longer alive, though what it sent may still arrive. */
  connect(isAlive: () => boolean): EventLog {
    const travel = () => new Promise<void>((arrive) => this.inFlight.push(arrive));
    const travelBack = () => new Promise<void>((arrive) => this.inFlight.push(() => isAlive() && arrive()));
    const isLost = () => this.random() < this.loss;
    const ask = async <Answer>(answer: () => Answer) => {
      await travel();
      const answered = answer();
      await travelBack();
      if (isLost()) throw new StoreUnavailable();
      return answered;
    };
    const unused = () => Promise.reject(new Error('The writer does not use this'));
    return {
      length: () => ask(() => this.entries.length),
      read: (from, limit) => ask(() => this.entries.slice(from, from + limit)),
      append: async (at, entries, contents) => {
        if (isLost()) return ask(() => undefined).then(() => Promise.reject(new StoreUnavailable()));
        const arrival = travel().then(() => this.append(at, entries, contents));
        // The node may give up while its request is still on the way.
        const late = isLost();
        const outcome = late ? undefined : await arrival;
        await travelBack();
        if (outcome && !isLost()) return outcome;
        this.counts[late ? 'lateAppends' : 'lostReplies']++;
        return 'unknown';
      },
      withTurn: (work) => work(),
      pick: unused,
      contents: unused,
      erase: unused,
      close: unused,
    };
  }

  private append(at: number, entries: string[], contents: Content[]) {
    if (at === this.entries.length) {
      this.entries.push(...entries);
      for (const { seal, text } of contents) this.pieces.set(seal, text);
    }
    if (entries.every((entry, index) => entry === this.entries[at + index])) return 'ok';
    this.counts.conflicts++;
    return 'conflict';
  }
}
