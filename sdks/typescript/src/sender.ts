import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { listJson, parsed, toJson } from './json.js';
import { type Problems, RevlineError } from './problems.js';
import { isRefusal, type Server } from './server.js';
import { IDLE_MILLISECONDS, type Spool } from './spool.js';
import { within } from './waiting.js';

const GATHER_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 1000;
const SCORES_AT_ONCE = 16;
/**
 * How long a line is kept whose agent or run was not found. Another token that shares the folder may see it, and a
 * score's run may still be in another machine's spool.
 */
const PATIENCE_MILLISECONDS = 7 * 86_400_000;

interface Score {
  run: string;
  name: string;
  value: number | boolean;
  comment?: string;
}

interface ScoreLine {
  score: Score;
  key: string;
  at: number;
}

interface Receipt {
  id: string;
  result: 'recorded' | 'duplicate' | 'refused';
  code?: string;
  detail?: string;
}

export function scoreLine(score: Score): string {
  return toJson({ score, key: randomUUID(), at: Date.now() } satisfies ScoreLine)!;
}

const isScore = (line: string): boolean => line.startsWith('{"score":');

/** Sends the spool in the background. A line leaves it only when Revline has taken it, or never will. */
export class Sender {
  /** Why the token may not report, from that answer until a pass goes well. */
  denial?: RevlineError;
  private passes: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private isSoon = false;
  private isFailing = false;
  private stopped = new AbortController();
  /** The runs for which a score waits, with its batch. Their later scores wait too, so that the last one wins. */
  private readonly awaited = new Map<string, string>();

  constructor(
    private readonly spool: Spool,
    private readonly server: Server,
    private readonly problems: Problems,
    private readonly onDenialChanged: () => void,
  ) {}

  /** Begins with all that earlier processes have left. */
  start(): void {
    this.stopped = new AbortController();
    setMaxListeners(SCORES_AT_ONCE + 1, this.stopped.signal);
    this.schedule(0, true);
  }

  stop(): void {
    this.stopped.abort();
    clearTimeout(this.timer);
  }

  /** There is a new line. */
  wake(): void {
    if (!this.isSoon) this.schedule(GATHER_MILLISECONDS);
  }

  /** Whether the spool was emptied in time. */
  async flush(milliseconds: number): Promise<boolean> {
    const drain = async (): Promise<void> => {
      // A second pass takes the scores that stood ahead of their runs.
      if (await this.pass(true)) await this.pass(true);
    };
    await within(milliseconds, drain());
    return this.spool.list().length === 0;
  }

  private schedule(milliseconds: number, everything = false): void {
    if (this.stopped.signal.aborted) return;
    clearTimeout(this.timer);
    this.isSoon = milliseconds < IDLE_MILLISECONDS;
    const next = (wentWell: boolean): void => {
      if (!wentWell) this.schedule(RETRY_MILLISECONDS * (0.5 + Math.random()), everything);
      else this.schedule(this.spool.hasOwnWork ? GATHER_MILLISECONDS : IDLE_MILLISECONDS * (1 + Math.random()));
    };
    this.timer = setTimeout(() => void this.pass(everything).then(next), milliseconds).unref();
  }

  /** Passes take turns. One ends at its first failure, and then gives false. */
  private pass(everything: boolean): Promise<boolean> {
    const { signal } = this.stopped;
    const pass = this.passes.then(async () => {
      try {
        await this.sendBatches(everything, signal);
        this.isFailing = false;
        this.deny(undefined);
      } catch (error) {
        if (signal.aborted) return false;
        // A firewall's 403 is about what some run holds, and not about the token.
        if (error instanceof RevlineError && (error.status === 401 || error.code === 'forbidden')) this.deny(error);
        if (!this.isFailing) this.problems.report(error);
        this.isFailing = true;
      }
      return !this.isFailing;
    });
    this.passes = pass;
    return pass;
  }

  private deny(denial: RevlineError | undefined): void {
    const isNews = !denial !== !this.denial;
    this.denial = denial;
    if (isNews) this.onDenialChanged();
  }

  private async sendBatches(everything: boolean, signal: AbortSignal): Promise<void> {
    const batches = this.spool.list();
    for (const [run, batch] of this.awaited) if (!batches.some(({ name }) => name === batch)) this.awaited.delete(run);
    for (const { name, isDue } of batches) {
      signal.throwIfAborted();
      const lines = everything || isDue ? this.spool.take(name) : undefined;
      if (!lines) continue;
      const done = new Set<string>();
      const settle = (): void =>
        this.spool.settle(
          name,
          lines.filter((line) => !done.has(line)),
        );
      try {
        await this.sendRuns(
          lines.filter((line) => !isScore(line)),
          done,
          signal,
        );
        await this.sendScores(name, lines.filter(isScore), done, signal);
      } catch (error) {
        if (done.size > 0) settle();
        throw error;
      }
      settle();
    }
  }

  private async sendRuns(lines: string[], done: Set<string>, signal: AbortSignal): Promise<void> {
    if (lines.length === 0) return;
    let receipts: Receipt[] | undefined;
    try {
      const body = `{"runs":${listJson(lines)}}`;
      receipts = (await this.server.call<{ items?: Receipt[] }>('/reports', { body, signal })).body?.items;
    } catch (error) {
      const isUnfit =
        error instanceof RevlineError &&
        (error.status === 413 || (isRefusal(error) && [400, 422].includes(error.status)));
      if (!isUnfit) throw error;
      if (lines.length === 1) {
        done.add(lines[0]!);
        return this.problems.count(
          'refused',
          error.status === 413 ? 'too-large' : error.code,
          `A run is not recorded. ${error.message}`,
        );
      }
      // The batch was refused whole. Halving it finds the run that is to blame.
      await this.sendRuns(lines.slice(0, lines.length >> 1), done, signal);
      return this.sendRuns(lines.slice(lines.length >> 1), done, signal);
    }
    if (receipts?.length !== lines.length) throw this.server.unreachable('the answer is no receipt');
    receipts.forEach(({ id, result, code = 'refused', detail = '' }, index) => {
      const line = lines[index]!;
      if (
        code === 'not-found' &&
        Date.now() - Date.parse(parsed<{ endedAt: string }>(line)!.endedAt) < PATIENCE_MILLISECONDS
      ) {
        return this.problems.report(
          new RevlineError(code, `Run ${id} stays in the spool: this token finds no such agent or revision.`),
        );
      }
      done.add(line);
      if (result === 'refused') this.problems.count('refused', code, `Run ${id} is not recorded. ${detail}`.trim());
      else this.problems.stats.sent++;
    });
  }

  private async sendScores(batch: string, lines: string[], done: Set<string>, signal: AbortSignal): Promise<void> {
    for (const [run, waitsIn] of this.awaited) if (waitsIn === batch) this.awaited.delete(run);
    const byRun = new Map<string, [string, ScoreLine][]>();
    for (const line of lines) {
      const read = parsed<ScoreLine>(line);
      if (read) byRun.set(read.score.run, [...(byRun.get(read.score.run) ?? []), [line, read]]);
      else {
        done.add(line);
        this.problems.count('dropped', 'unparseable', 'A score in the spool is damaged.');
      }
    }
    const runs = byRun.entries();
    const lane = async (): Promise<void> => {
      for (const [run, scores] of runs) {
        for (const [line, score] of scores) {
          if (this.awaited.has(run)) break;
          if (await this.sendScore(score, signal)) done.add(line);
          else this.awaited.set(run, batch);
        }
      }
    };
    const ends = await Promise.allSettled(Array.from({ length: SCORES_AT_ONCE }, lane));
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  }

  /** False if it must wait for its run. */
  private async sendScore({ score: { run, ...score }, key, at }: ScoreLine, signal: AbortSignal): Promise<boolean> {
    try {
      const call = { body: JSON.stringify(score), idempotencyKey: key, signal };
      await this.server.call(`/runs/${encodeURIComponent(run)}/scores`, call);
      this.problems.stats.sent++;
    } catch (error) {
      if (!isRefusal(error) || error.status === 401) throw error;
      if ([403, 404].includes(error.status) && Date.now() - at < PATIENCE_MILLISECONDS) return false;
      this.problems.count(
        'refused',
        error.code,
        `The score "${score.name}" of run ${run} is not recorded. ${error.message}`,
      );
    }
    return true;
  }
}
