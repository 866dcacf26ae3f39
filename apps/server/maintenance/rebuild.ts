import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '#libs/clock/clock';
import { DEFAULT_WORKSPACE, workspaceNames } from '#libs/domain/workspace/state';
import { connectToStore } from '#libs/event-log/connect';
import type { EventLog } from '#libs/event-log/event-log';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { LogTail } from '#libs/event-log/tail';
import { Writer } from '#libs/writer/writer';
import { projections } from '#projections/all';
import { DataFolder } from '../platform/config/data-folder.js';
import { Views, writeStateFile } from '../platform/workspaces/views.js';

const REPORT_MILLISECONDS = 200;

/** How far the workspace in hand has come, from 0 to 1. */
type OnProgress = (share: number) => void;

/** Gives the names of the workspaces that the log lists. It appends nothing, so it needs no key. */
async function rebuildOne(log: EventLog, workspace: string, folder: string, onProgress: OnProgress): Promise<string[]> {
  const length = await log.length();
  const tail = new LogTail(log);
  let failure: unknown;
  const onError = (error: unknown): void => void (failure = error);
  const views = await Views.open({ folder, tail, readyAt: length, onError });
  const report = (): void =>
    onProgress(Math.min(tail.length, ...views.runners.map((runner) => runner.length)) / Math.max(length, 1));
  const reporting = setInterval(report, REPORT_MILLISECONDS);
  try {
    const writer = await Writer.open({ workspace, path: writeStateFile(folder), tail, clock: systemClock, onError });
    const listed = workspaceNames(writer.state);
    await writer.close();
    await views.at(projections, length - 1);
    report();
    return listed;
  } catch (error) {
    throw failure ?? error;
  } finally {
    clearInterval(reporting);
    await views.close();
  }
}

/** For a node that is stopped. `url` names a shared store. */
export async function rebuildViews(
  data: string,
  url: string | undefined,
  onProgress: OnProgress,
): Promise<{ workspaces: number; events: number }> {
  if (url === undefined && !existsSync(join(data, 'logs')))
    throw new Error(`${data} holds no log. Name the server's folder with --data.`);
  const folder = DataFolder.take(data);
  try {
    const store = url === undefined ? sqliteStore(folder.logs) : await connectToStore(url, () => undefined);
    const names = new Set([DEFAULT_WORKSPACE]);
    let events = 0;
    try {
      rmSync(folder.views, { recursive: true, force: true });
      for (const name of names) {
        const log = await store.open(name);
        events += await log.length();
        const { views } = folder.filesOf(name);
        for (const listed of await rebuildOne(log, name, views, onProgress).finally(() => log.close()))
          names.add(listed);
      }
    } finally {
      await store.close?.();
    }
    return { workspaces: names.size, events };
  } finally {
    folder.release();
  }
}
