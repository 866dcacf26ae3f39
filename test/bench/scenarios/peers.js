import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createDatabase, dropDatabase, PostgresCluster, postgresPrograms } from '../../support/postgres-cluster.js';
import { figure, median } from '../harness/figure.js';
import { configuration } from '../harness/history.js';
import { load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { onCleanUp } from '../harness/scratch.js';
import { inRounds, scaled } from '../harness/settings.js';

const run = promisify(execFile);
const cwd = fileURLToPath(new URL('../peers', import.meta.url));
/** That many add work, and as many work it off. */
const CONCURRENCY = 32;
const BATCH = 100;
const payload = { text: 'x'.repeat(480) };
const jobs = BATCH * scaled(40);

async function peerRate(url, peer, batch) {
  const options = { peer, url, concurrency: CONCURRENCY, jobs: batch === 1 ? jobs : 5 * jobs, batch, payload };
  return Number((await run(process.execPath, ['peer.js', JSON.stringify(options)], { cwd })).stdout);
}

async function revlineRate(store) {
  const { url, client, stop } = await startRevline({ store, key: 'the-key-of-the-benchmark-on-postgresql' });
  await client.createAgent({ name: 'payer', config: configuration() });
  const add = request('POST', '/agents/payer/runs', { input: payload });
  const claim = request('POST', '/runs/claim', { waitSeconds: 30 });
  const work = async (send) => {
    const { id, lease } = JSON.parse(await send(claim));
    await send(request('POST', `/runs/${id}/finish`, { lease, outcome: 'completed' }));
  };
  const options = { connections: CONCURRENCY, count: jobs };
  const settle = () => client.listRuns({ order: 'desc', limit: 1 });
  const round = () => Promise.all([load(url, work, { ...options, settle }), load(url, (send) => send(add), options)]);
  await round();
  const [{ perSecond }] = await round();
  await stop();
  return perSecond;
}

export async function* measure() {
  if (!postgresPrograms) return console.error("Skipped, because PostgreSQL's server is not installed: peers");
  if (!existsSync(join(cwd, 'node_modules'))) await run('npm', ['ci'], { cwd });
  const cluster = new PostgresCluster();
  onCleanUp(() => cluster.remove());
  await cluster.create({ durable: true });
  const onNewDatabase =
    (rate, ...more) =>
    async () => {
      const url = await createDatabase(cluster.url);
      return rate(url, ...more).finally(() => dropDatabase(url));
    };

  const peers = ['graphile-worker', 'pg-boss'];
  const sides = peers.flatMap((peer) => [
    [peer, onNewDatabase(peerRate, peer, 1)],
    [`${peer}, in batches of ${BATCH}`, onNewDatabase(peerRate, peer, BATCH)],
  ]);
  const { revline, ...others } = await inRounds({ revline: onNewDatabase(revlineRate), ...Object.fromEntries(sides) });
  const [faster] = peers.sort((left, right) => median(others[right]) - median(others[left]));
  for (const [name, samples] of Object.entries(others)) {
    yield figure({
      work: 'Runs requested, claimed and finished, on PostgreSQL',
      unit: '/s',
      samples: revline,
      reference: { name, samples },
      atLeast: name === faster ? 1.5 : undefined,
    });
  }
  await cluster.remove();
}
