import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { noop } from 'rxjs';
import { type Gap, isTimingUptime } from '#libs/domain/runs/downtime';
import { hasOpenLeases } from '#libs/domain/runs/in-flight';
import { fileNameFor } from '#libs/sqlite/files';
import { STALL_MILLISECONDS } from '#libs/writer/timekeeper';
import type { Reactor, Site } from './reactor.js';

const PULSE_MILLISECONDS = 1000;
const SIGN_OF_LIFE_EVERY_MILLISECONDS = 10_000;

/** When each node began to schedule. A workspace that it opens later was idle meanwhile, and not down. */
const upSince = new WeakMap<Site['deployment'], number>();

function lastSignOfLife(file: string): number {
  try {
    return Date.parse(readFileSync(file, 'utf8')) || 0;
  } catch {
    return 0;
  }
}

/** What the workspace missed while it was closed: the time before this node started, and what `default` saw since. */
function gapsWhileClosed({ deployment, workspace }: Site, lastAlive: number): Gap[] {
  const { home, parts } = deployment;
  const started = Math.min(upSince.get(deployment) ?? Infinity, parts.clock.now());
  upSince.set(deployment, started);
  const gaps = [{ since: 0, until: started }, ...(workspace === home ? [] : home.writer.time.recentGaps())];
  return gaps.map((gap) => ({ ...gap, since: Math.max(gap.since, lastAlive) }));
}

/**
 * Looks at the clock and the store every second. So a node that gets no requests also learns of an outage, and finds
 * out when it is over.
 */
export const pulse: Reactor = async (site) => {
  const { workspace, deployment } = site;
  const { clock, folder } = deployment.parts;
  const { writer, closing } = workspace;
  const file = join(folder.views, fileNameFor(workspace.name), 'alive');
  // Before any await, so that no request is decided without them.
  for (const gap of gapsWhileClosed(site, lastSignOfLife(file))) if (gap.since < gap.until) writer.time.note(gap);

  let signAt = clock.monotonic() + SIGN_OF_LIFE_EVERY_MILLISECONDS;
  async function check(isLast = false): Promise<void> {
    const needsStore = writer.isSuspect() || writer.time.isStoreAway || workspace === deployment.home;
    if (!isLast && (needsStore || hasOpenLeases(writer.state) || isTimingUptime(writer.state))) await writer.head();
    if (writer.time.hasNews(writer.state)) await writer.probe();
    if (!isLast && clock.monotonic() < signAt) return;
    signAt = clock.monotonic() + SIGN_OF_LIFE_EVERY_MILLISECONDS;
    if (isTimingUptime(writer.state)) writeFileSync(file, new Date(clock.now()).toISOString());
  }

  let checking: Promise<void> | undefined;
  let cancel = noop;
  const beat = (late = 0): void => {
    cancel = clock.after(PULSE_MILLISECONDS, beat);
    const now = clock.now();
    if (late >= STALL_MILLISECONDS) writer.time.note({ since: now - Math.round(late), until: now, outage: true });
    // The writer reports its own failures, and a lost sign of life only makes downtime count from earlier.
    checking ??= check()
      .catch(noop)
      .finally(() => (checking = undefined));
  };
  beat();
  if (!closing.aborted) await once(closing, 'abort');
  cancel();
  await checking;
  if (!writer.time.isStoreAway) await check(true).catch(noop);
};
