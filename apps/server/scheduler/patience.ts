import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expireOverdue, type Gap, recordDowntime } from '#libs/domain/runs/patience';
import { PATIENCE_TIMER, waitingRuns } from '#libs/domain/runs/waiting';
import { decodeEntry } from '#libs/event-log/format';
import { fileNameFor } from '#libs/sqlite/files';
import type { Reactor, Site } from '../reactors/reactor.js';
import { whenDue } from '../reactors/timer-reactor.js';

const SIGN_OF_LIFE_EVERY_MILLISECONDS = 10_000;
const SHORTEST_GAP_MILLISECONDS = 1000;
/** Enough to reach past what the server itself appends as it starts. */
const LAST_EVENTS = 10;

/** When each node began to schedule. A workspace that it opens later was idle meanwhile, and not down. */
const upSince = new WeakMap<Site['deployment'], number>();

/** Finds the time that this node did not see pass: before it started, and where the wall clock jumps ahead. */
class Uptime {
  private readonly file: string;
  private readonly gaps: Gap[] = [];
  private recording: Promise<void> = Promise.resolve();
  private last: { wall: number; monotonic: number; length: number };

  constructor(private readonly site: Site) {
    this.file = join(site.deployment.parts.folder.views, fileNameFor(site.workspace.name), 'alive');
    this.last = this.reading();
  }

  async findDowntime(): Promise<void> {
    const { wall, length } = this.last;
    const until = upSince.get(this.site.deployment) ?? wall;
    upSince.set(this.site.deployment, until);
    if (!this.runsWait()) return;
    const entries = await this.site.workspace.log.read(
      Math.max(0, length - LAST_EVENTS),
      Math.min(length, LAST_EVENTS),
    );
    const events = entries.map((entry) => decodeEntry(entry).event).filter(({ actor }) => actor !== '@server');
    const written = Date.parse(await readFile(this.file, 'utf8').catch(() => '')) || 0;
    const since = Math.max(written, ...events.map(({ time }) => Date.parse(time)));
    if (until - since >= SHORTEST_GAP_MILLISECONDS) this.gaps.unshift({ since, until, length });
  }

  /** Returns whether a gap is still to be recorded. */
  findJump(): boolean {
    const { wall, monotonic, length } = this.last;
    this.last = this.reading();
    const since = Math.round(wall + this.last.monotonic - monotonic);
    if (this.last.wall - since >= SHORTEST_GAP_MILLISECONDS) this.gaps.push({ since, until: this.last.wall, length });
    return this.gaps.length > 0;
  }

  /** Once it resolves, the log knows of every gap so far. */
  record(): Promise<void> {
    const recordAll = async (): Promise<void> => {
      this.findJump();
      for (const gap of [...this.gaps]) {
        await this.site.run('@scheduler', (context) => recordDowntime(context, gap));
        this.gaps.shift();
      }
    };
    return (this.recording = this.recording.then(recordAll, recordAll));
  }

  async leaveSignOfLife(): Promise<void> {
    await this.record();
    if (this.runsWait()) await writeFile(this.file, new Date(this.last.wall).toISOString());
  }

  private runsWait(): boolean {
    const [oldest] = waitingRuns.offered(this.site.workspace.writer.state);
    return oldest !== undefined;
  }

  private reading(): Uptime['last'] {
    const { clock } = this.site.deployment.parts;
    return { wall: clock.now(), monotonic: clock.monotonic(), length: this.site.workspace.tail.length };
  }
}

/** Expires the runs that have waited too long, but never before the downtime that they waited through is on the log. */
export const expireRuns: Reactor = async (site) => {
  const { workspace, deployment } = site;
  const { clock, logger } = deployment.parts;
  const report = (error: unknown): void =>
    logger.error({ err: error, workspace: workspace.name }, 'recording downtime failed');
  const uptime = new Uptime(site);
  await uptime.findDowntime();

  const subscription = workspace.tail.length$.subscribe(() => {
    if (uptime.findJump()) uptime.record().catch(report);
  });
  const beat = (): void => {
    cancelBeat = clock.after(SIGN_OF_LIFE_EVERY_MILLISECONDS, beat);
    uptime.leaveSignOfLife().catch(report);
  };
  let cancelBeat = clock.after(SIGN_OF_LIFE_EVERY_MILLISECONDS, beat);

  await whenDue({
    kind: PATIENCE_TIMER,
    concurrency: 16,
    async perform({ run }, { id: lane }) {
      await uptime.record();
      await run('@scheduler', (context) => expireOverdue(context, lane));
    },
  })(site);
  subscription.unsubscribe();
  cancelBeat();
  await uptime.leaveSignOfLife();
};
