import { parentPort } from 'node:worker_threads';
import Database from 'better-sqlite3';
import { DisposableFile } from '#libs/event-log/disposable';
import { decodeFrom } from '#libs/event-log/format';
import { ViewWriter } from '#libs/projection-runner/view-writer';
import { projectionsKept } from '#projections/all';
import type { Order } from './thread-loan.js';

const CACHE_KIB = 6000;

const views = new Map<string, { file: DisposableFile; writer: ViewWriter }>();

function open(files: Record<string, string>, mostUnsaved: number): void {
  for (const projection of projectionsKept(true)) {
    const path = files[projection.name];
    if (path === undefined) continue;
    const file = new DisposableFile(new Database(path), projection.version);
    // An upgrade in place has replaced the code since the server began.
    if (!file.fits) throw new Error(`The view ${projection.name} is of another version than the installed code`);
    file.db.pragma(`cache_size = -${CACHE_KIB}`);
    views.set(projection.name, { file, writer: new ViewWriter(projection, file, file.db, mostUnsaved) });
  }
}

parentPort?.on('message', (order: Order) => {
  if (order.do === 'open') open(order.files, order.mostUnsaved);
  if (order.do === 'commit') views.get(order.view)?.writer.save();
  if (order.do === 'take') {
    const events = decodeFrom(order.from, order.lines.split('\n'));
    for (const { writer } of views.values()) writer.take(events);
  }
  if (order.do !== 'end') return parentPort?.postMessage('done');
  for (const { writer, file } of views.values()) {
    writer.save();
    file.close();
  }
  parentPort?.close();
});
