import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Inject } from '@nestjs/common';
import { noop } from 'rxjs';
import { type Gap, isTimingUptime } from '#libs/domain/runs/downtime';
import { hasOpenLeases } from '#libs/domain/runs/in-flight';
import { STALL_MILLISECONDS } from '#libs/writer/timekeeper';
import { DataFolder } from '../config/data-folder.js';
import { Handlers } from '../discovery/handlers.js';
import { Workspace } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { Reactor } from './reactor.js';

const CHECK_EVERY_MILLISECONDS = 1000;
const SIGN_OF_LIFE_EVERY_MILLISECONDS = 10_000;

function lastSignOfLife(file: string): number {
  try {
    return Date.parse(readFileSync(file, 'utf8')) || 0;
  } catch {
    return 0;
  }
}

/**
 * Looks at the clock and the store every second. So a node that gets no requests also learns of an outage, and finds
 * out when it is over.
 */
@Handlers()
export class Watchdog {
  /** When this node began to schedule. A workspace that it opens later was idle meanwhile, and not down. */
  private upSince = Infinity;

  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(DataFolder) private readonly folder: DataFolder,
  ) {}

  readonly beat = new Reactor(async ({ workspace }) => {
    const { writer, clock } = workspace;
    const { home } = this.workspaces;
    const file = join(this.folder.filesOf(workspace.name).views, 'alive');
    // Before any await, so that no request is decided without them.
    for (const gap of this.gapsWhileClosed(workspace, lastSignOfLife(file)))
      if (gap.since < gap.until) writer.time.note(gap);

    let signAt = clock.monotonic() + SIGN_OF_LIFE_EVERY_MILLISECONDS;
    async function check(isLast = false): Promise<void> {
      const needsStore = writer.isSuspect() || writer.time.isStoreAway || workspace === home;
      if (!isLast && (needsStore || hasOpenLeases(writer.state) || isTimingUptime(writer.state))) await writer.head();
      if (writer.time.hasNews(writer.state)) await writer.probe();
      if (!isLast && clock.monotonic() < signAt) return;
      signAt = clock.monotonic() + SIGN_OF_LIFE_EVERY_MILLISECONDS;
      if (isTimingUptime(writer.state)) writeFileSync(file, new Date(clock.now()).toISOString());
    }

    let checking: Promise<void> | undefined;
    let cancel = noop;
    const beat = (late = 0): void => {
      cancel = clock.after(CHECK_EVERY_MILLISECONDS, beat);
      const now = clock.now();
      if (late >= STALL_MILLISECONDS) writer.time.note({ since: now - Math.round(late), until: now, outage: true });
      // The writer reports its own failures, and a lost sign of life only makes downtime count from earlier.
      checking ??= check()
        .catch(noop)
        .finally(() => (checking = undefined));
    };
    beat();
    await workspace.untilClosing;
    cancel();
    await checking;
    if (!writer.time.isStoreAway) await check(true).catch(noop);
  });

  /** What the workspace missed while it was closed: the time before this node started, and what `default` saw since. */
  private gapsWhileClosed(workspace: Workspace, lastAlive: number): Gap[] {
    const { home } = this.workspaces;
    this.upSince = Math.min(this.upSince, workspace.clock.now());
    const gaps = [{ since: 0, until: this.upSince }, ...(workspace === home ? [] : home.writer.time.recentGaps())];
    return gaps.map((gap) => ({ ...gap, since: Math.max(gap.since, lastAlive) }));
  }
}
