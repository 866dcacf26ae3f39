import { parentPort, workerData } from 'node:worker_threads';
import Database from 'better-sqlite3';
import { DisposableFile } from '#libs/event-log/disposable';
import { decodeFrom } from '#libs/event-log/format';
import { ViewWriter } from '#libs/projection-runner/view-writer';
import { projectionsKept } from '#projections/all';
import type { Assignment, Batch } from './backfill.js';

/** Nobody reads these views meanwhile, so their transactions can be long. */
const MOST_UNSAVED_EVENTS = 50_000;
const CACHE_KIB = 6000;

const views = projectionsKept(true).flatMap((projection) => {
  const path = (workerData as Assignment)[projection.name];
  if (path === undefined) return [];
  const file = new DisposableFile(new Database(path), projection.version);
  file.db.pragma(`cache_size = -${CACHE_KIB}`);
  return [{ file, writer: new ViewWriter(projection, file, file.db, MOST_UNSAVED_EVENTS) }];
});

parentPort?.on('message', (batch: Batch | 'end') => {
  if (batch === 'end') {
    for (const { writer, file } of views) {
      writer.save();
      file.close();
    }
    return parentPort?.close();
  }
  const events = decodeFrom(batch.from, batch.lines.split('\n'));
  for (const { writer } of views) writer.take(events);
  parentPort?.postMessage(batch.from + events.length);
});
