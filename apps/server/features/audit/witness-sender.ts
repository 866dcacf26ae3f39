import { filter, firstValueFrom, fromEvent, merge, Observable } from 'rxjs';
import { pause } from '#libs/clock/clock';
import { consistencyProof } from '#libs/proofs/tree';
import { merkleTree } from '#projections/merkle-tree/projection';
import { isOutage } from '../../platform/timers/reactor.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { addCheckpoint, type Reply } from './witness-protocol.js';
import type { Standing } from './witness-standing.js';
import { explain } from './witness-wording.js';

/** However busy the log, a witness gets one checkpoint in this time. */
const REST_MILLISECONDS = 2000;
const LONGEST_RETRY_MILLISECONDS = 60_000;
/** A closed workspace that other nodes append to is opened at most this often. */
export const REOPEN_MILLISECONDS = 60_000;
const LONGEST_REOPEN_MILLISECONDS = 10 * 60_000;
/** Each lost race means that another node's checkpoint was cosigned. */
const RACES = 8;

/** Keeps one witness up with one open workspace's log. It appends nothing, and no command waits for it. */
export class Sender {
  /** The size that the witness is thought to have seen last. */
  private old: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly standing: Standing,
  ) {
    this.old = standing.size;
  }

  /** `onAnswer` is called whenever the witness has been asked, or need not be. */
  async run(onAnswer: () => void): Promise<void> {
    const { standing } = this;
    const { tail, clock, closing, usage } = this.workspace;
    while (!closing.aborted) {
      const { length } = tail;
      if (standing.size >= length) {
        onAnswer();
        await this.untilLonger(length);
        continue;
      }
      usage.hold();
      await this.attempt().finally(() => usage.release());
      onAnswer();
      await pause(clock, REST_MILLISECONDS, closing);
      // The longer it has failed, the longer an idle log waits.
      const backoff = Math.min(this.failingFor / 10, LONGEST_RETRY_MILLISECONDS);
      if (backoff > REST_MILLISECONDS) await this.untilLonger(length, backoff);
    }
    const { problem, size } = standing;
    const rest = problem ? Math.min(this.failingFor, LONGEST_REOPEN_MILLISECONDS) : REOPEN_MILLISECONDS;
    standing.reopenAt = clock.monotonic() + (!problem && size < tail.length ? 0 : rest);
  }

  private get failingFor(): number {
    const now = this.workspace.clock.monotonic();
    return now - (this.standing.problem?.since ?? now);
  }

  private async untilLonger(length: number, milliseconds?: number): Promise<void> {
    const { tail, clock, closing } = this.workspace;
    const timeUp = new Observable<void>((subscriber) =>
      milliseconds ? clock.after(milliseconds, () => subscriber.next()) : undefined,
    );
    const longer = tail.length$.pipe(filter((now) => now > length));
    if (!closing.aborted) await firstValueFrom(merge(longer, timeUp, fromEvent(closing, 'abort')));
  }

  private async attempt(): Promise<void> {
    const { standing } = this;
    const { clock, closing, logger, checkpoints } = this.workspace;
    const { cosigned, problem: before } = standing;
    const witness = standing.witness.key.name;
    if (cosigned && cosigned.origin !== checkpoints.signer.name) standing.setAside(clock.now());
    const reply = await this.submit().catch((error: unknown) => {
      if (!isOutage(error) && !closing.aborted) throw error;
    });
    if (!reply) return;
    if ('cosigned' in reply) {
      await standing.keep(reply.cosigned);
      this.old = standing.size;
      if (before) logger.info({ witness }, 'a witness cosigns again');
    } else if (!closing.aborted) {
      const { problem: code, cause } = reply;
      const isNew = before?.code !== code;
      standing.problem = { code, cause, since: isNew ? clock.monotonic() : before.since };
      if (isNew) logger.warn({ witness, problem: code }, explain(standing.problem, this.workspace));
    }
  }

  private async submit(): Promise<Exclude<Reply, { seen: number }>> {
    const { writer, views, checkpoints, closing } = this.workspace;
    for (let race = 0; race < RACES; race++) {
      // The head is looked up after the witness has spoken, so it covers whatever another node has shown it.
      const size = (await writer.head()) + 1;
      // Where the witness is thought to be ahead, size 0 asks it whether it still is.
      const old = this.old <= size ? this.old : 0;
      if (this.old > size && race > 0) return { problem: 'refused', cause: `it has cosigned ${this.old} events` };
      const nodes = (await views.at([merkleTree], size - 1)).reader(merkleTree);
      const proof = old === 0 ? [] : consistencyProof(old, size, nodes);
      const checkpoint = await checkpoints.sign(size);
      const reply = await addCheckpoint(this.standing.witness, { old, proof, checkpoint }, closing);
      if (!('seen' in reply)) return reply;
      // The same size, with another root.
      if (reply.seen === old) return { problem: 'refused', cause: `it has cosigned ${old} events` };
      this.old = reply.seen;
    }
    return { problem: 'invalid-answer', cause: `${RACES} conflicts in a row` };
  }
}
