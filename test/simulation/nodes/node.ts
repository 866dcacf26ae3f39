import { Refusal } from '#libs/domain/kernel/refusal';
import { activeRevision } from '#libs/domain/revisions/state';
import { findRun } from '#libs/domain/runs/state';
import { LogTail } from '#libs/event-log/tail';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { Writer } from '#libs/writer/writer';
import { ManualClock } from '../../support/manual-clock.js';
import { agent, type Command, DECISIONS } from './commands.js';
import type { Network } from './network.js';

export type Kind = keyof typeof DECISIONS | 'read';
export type Told = {
  outcome: 'ok' | 'unwritten' | 'unknown';
  position?: number;
  answer?: { id?: unknown; revision?: number };
};

/** The real writer with its own file and its own clock. */
export class SimulatedNode {
  readonly clock = new ManualClock();
  writer?: Writer;
  private life = 0;
  private hangUp = new Set<(told: Told) => void>();

  constructor(
    private readonly path: string,
    private readonly network: Network,
    private readonly onError: (error: unknown) => void,
  ) {}

  async start() {
    const life = ++this.life;
    const { path, clock, onError } = this;
    while (!this.writer) {
      const tail = new LogTail(this.network.connect(() => this.life === life));
      this.writer = await Writer.open({ workspace: 'default', path, tail, clock, onError }).catch((error) =>
        error instanceof StoreUnavailable ? undefined : Promise.reject(error),
      );
    }
  }

  /** Its state is flushed, so a later start goes on from a checkpoint. */
  async stop() {
    const { writer } = this;
    this.writer = undefined;
    await writer?.close();
  }

  /** What was not flushed is gone, and the clients that wait hear nothing. */
  crash() {
    this.life++;
    this.writer?.['follower'].state.close();
    this.writer = undefined;
    for (const tell of this.hangUp) tell({ outcome: 'unknown' });
  }

  send(kind: Kind, command: Command) {
    return new Promise<Told>((tell, fail) => {
      if (!this.writer) return tell({ outcome: 'unwritten' });
      this.hangUp.add(tell);
      this.serve(this.writer, kind, command).then(tell, (error) => {
        if (error instanceof Refusal) tell({ outcome: error.code === 'outcome-unknown' ? 'unknown' : 'unwritten' });
        else fail(error);
      });
    });
  }

  private async serve(writer: Writer, kind: Kind, command: Command): Promise<Told> {
    if (kind === 'read') {
      let position = await writer.head();
      if (writer !== this.writer) return { outcome: 'unwritten' };
      // The write state stands in for the views, and may already be further on.
      position = Math.max(position, writer['options'].tail.length - 1);
      return { outcome: 'ok', position, answer: { revision: activeRevision(writer.state, agent).number } };
    }
    const reply = await writer.submit<unknown, Told['answer']>({
      actor: 'admin',
      request: kind === 'delivery' || kind === 'tick' ? undefined : { key: command.marker, fingerprint: kind },
      decide: (context) => DECISIONS[kind](context, command),
      answer(state, { outcome: id }) {
        if (kind !== 'claim') return { id };
        return id === null ? undefined : { id, revision: findRun(state, id as string).pin?.revision };
      },
    });
    if ('error' in reply) throw reply.error;
    return { outcome: 'ok', position: reply.position, answer: reply.answer };
  }
}
