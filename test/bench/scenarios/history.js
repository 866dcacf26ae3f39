import { rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { figure, median, timed } from '../harness/figure.js';
import { agentName, historyOf } from '../harness/history.js';
import { connection, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const [SHORT, LONG] = [scaled(100_000), scaled(1_000_000)];
const REPEATS = 300;

/** A warm start, and then the same small amount of work whatever the history. */
async function session(data) {
  let server;
  const start = await timed(async () => (server = await startRevline({ data })));
  const { send, close } = connection(server.url);
  const [rollbacks, claims] = [[], []];
  for (let index = 0; index < REPEATS; index++) {
    const agent = agentName(index);
    const { number } = JSON.parse(await send(request('GET', `/agents/${agent}/active`)));
    rollbacks.push(await timed(() => send(request('POST', `/agents/${agent}/rollback`, { to: 1 }))));
    await send(request('POST', `/agents/${agent}/rollback`, { to: number }));
    await send(request('POST', `/agents/${agent}/runs`));
    let claim;
    claims.push(await timed(async () => (claim = await send(request('POST', '/runs/claim')))));
    const { id, lease } = JSON.parse(claim);
    await send(request('POST', `/runs/${id}/finish`, { lease, outcome: 'completed' }));
  }
  close();
  const { peakMegabytes } = await server.usage();
  await server.stop();
  return { start, rollback: median(rollbacks), claim: median(claims), memory: peakMegabytes };
}

async function scanRate(data) {
  const log = new Database(join(data, 'logs', 'default.sqlite'), { readonly: true });
  let last;
  const milliseconds = await timed(() => {
    for (const entry of log.prepare('SELECT entry FROM entries ORDER BY position').pluck().iterate())
      last = JSON.parse(entry);
  });
  log.close();
  return { events: last.position + 1, perSecond: (last.position + 1) / (milliseconds / 1000) };
}

/** From launching the process until every view has caught up. */
async function rebuild(data) {
  rmSync(join(data, 'views'), { recursive: true });
  let server;
  const milliseconds = await timed(async () => (server = await startRevline({ data })));
  const { peakMegabytes } = await server.usage();
  await server.stop();
  return { seconds: milliseconds / 1000, peakMegabytes };
}

export async function* measure() {
  const [short, long] = [await historyOf(SHORT), await historyOf(LONG)];
  const sessions = await inRounds({ short: () => session(short), long: () => session(long) });
  for (const [field, work, unit, ceiling] of [
    ['start', 'A warm start', 'ms', 2000],
    ['rollback', 'A rollback', 'ms'],
    ['claim', 'A claim', 'ms'],
    ['memory', 'Peak memory', 'MB', 300],
  ]) {
    const row = {
      work: `${work} at ${LONG.toLocaleString('en')} events`,
      unit,
      samples: sessions.long.map((one) => one[field]),
    };
    const reference = { name: `at ${SHORT.toLocaleString('en')}`, samples: sessions.short.map((one) => one[field]) };
    yield figure({ ...row, reference, atMost: 1.5, ceiling });
  }

  const { scan, rebuilds } = await inRounds({ scan: () => scanRate(long), rebuilds: () => rebuild(long) });
  yield figure({
    work: 'Rebuilding all views and the write state from that log',
    unit: 'events/s',
    samples: rebuilds.map(({ seconds }) => scan[0].events / seconds),
    reference: { name: 'scanning and parsing it', samples: scan.map(({ perSecond }) => perSecond) },
    atLeast: 0.1,
  });
  yield figure({
    work: 'Peak memory of that rebuild',
    unit: 'MB',
    samples: rebuilds.map((one) => one.peakMegabytes),
    atMost: 400,
  });
}
